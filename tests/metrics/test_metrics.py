import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from anechoic import Metric, Trial, log_spectral_difference
from anechoic.testing import toys
from anechoic_plugins.metrics.srmr import srmr

RATE = 16_000


def value(name, clean, processed, rate=RATE, **options):
    score = Metric.create(name, **options).score(Trial(clean, processed, rate))
    return score and score.total / score.count


def slow_srmr(x, rate):
    """The definition, step by step, for a signal without silence."""
    c = 9.26449 * 24.7
    size, shift = math.ceil(0.256 * rate), math.ceil(0.064 * rate)
    modulations = 4 * 32 ** (np.arange(8) / 7)
    warped = np.tan(np.pi * modulations / rate)
    energies, widths = np.zeros((23, 8)), []
    for band, i in enumerate(range(23, 0, -1)):
        centre = -c + (rate / 2 + c) * ((125 + c) / (rate / 2 + c)) ** (i / 23)
        widths.append(centre / 9.26449 + 24.7)
        angle, r = 2 * np.pi * centre / rate, np.exp(-2 * np.pi * 1.019 * widths[-1] / rate)
        sections = [
            [1, -r * (np.cos(angle) + k * np.sin(angle)), 0, 1, -2 * r * np.cos(angle), r * r]
            for k in (2**0.5 + 1, -(2**0.5) - 1, 2**0.5 - 1, 1 - 2**0.5)
        ]
        gain = abs(signal.sosfreqz(sections, [angle])[1][0])
        envelope = abs(signal.hilbert(signal.sosfilt(sections, x) / gain))
        for j, w in enumerate(warped):
            poles = [1 + w / 2 + w * w, 2 * w * w - 2, 1 - w / 2 + w * w]
            output = np.pad(signal.lfilter([w / 2, 0, -w / 2], poles, envelope), size - shift)
            frames = [output[start : start + size] for start in range(0, len(x), shift)]
            energies[band, j] = np.sum((np.array(frames) * np.hamming(size)) ** 2)
    bandwidth = widths[np.argmax(energies.sum(axis=1).cumsum() > 0.9 * energies.sum())]
    last = np.flatnonzero(modulations - warped / 2 * rate / (2 * np.pi) <= bandwidth)[-1]
    return energies[:, :4].sum() / energies[:, 4 : last + 1].sum()


@pytest.mark.parametrize(("rate", "length"), [(16_000, 20_011), (8_000, 9_000), (16_000, 3_001)])
def test_srmr_is_its_definition(rate, length):
    speech = toys.reverberate(toys.speech())[6000:][:length]
    speech[[0, -1]] = speech.max()
    assert srmr(speech, rate) == pytest.approx(slow_srmr(speech.astype(float), rate), rel=1e-3)


def test_srmr_leaves_out_silent_ends_and_gaps():
    piece = toys.reverberate(toys.speech())[6000:14000]
    piece[[0, -1]] = piece.max()
    gap = toys.silence(0.3)
    gapped = np.concatenate([gap, piece, gap, piece, gap, piece, gap])
    assert srmr(gapped, RATE) == pytest.approx(srmr(np.tile(piece, 3), RATE), rel=1e-6)


@pytest.mark.parametrize(("name", "best"), [("cd", 0), ("llr", 0), ("fwsegsnr", 35), ("stoi", 1)])
def test_a_signal_with_digital_silence_is_perfect_against_itself(name, best):
    speech = np.concatenate([toys.silence(), toys.speech()])
    assert value(name, speech, speech) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("name", ["llr", "fwsegsnr"])
def test_digital_silence_does_not_move_the_score(name):
    pair = toys.speech(), toys.reverberate(toys.speech())
    padded = [np.concatenate([toys.silence(2), each]) for each in pair]
    assert value(name, *padded) == pytest.approx(value(name, *pair), rel=0.03)


@given(
    name=st.sampled_from(["cd", "llr", "fwsegsnr", "srmr"]),
    gains=st.tuples(*[st.floats(-80, 80)] * 2),
)
def test_levels_do_not_matter(name, gains):
    pair = toys.speech()[:12_000], toys.reverberate(toys.speech()[:12_000])
    scaled = [each * np.float32(10 ** (gain / 20)) for each, gain in zip(pair, gains, strict=True)]
    assert value(name, *scaled) == pytest.approx(value(name, *pair), rel=1e-3)


@pytest.mark.parametrize("name", ["pesq", "stoi"])
def test_clips_too_short_for_a_library_have_no_score(name):
    pytest.importorskip("pesq")
    brief = toys.speech()[6000:9000]
    assert value(name, brief, brief) is None


def test_pesq_is_the_librarys_and_takes_more_utterances_than_it():
    pesq = pytest.importorskip("pesq")
    clean, spoilt = toys.speech(), toys.reverberate(toys.speech())
    assert value("pesq", clean, spoilt) == pytest.approx(pesq.pesq(RATE, clean, spoilt, "wb"))
    bursts = np.tile(np.concatenate([clean[5000:9500:2], toys.silence(0.15)]), 60)
    assert value("pesq", bursts, bursts, 8000) > 4.5


def test_filter_error_of_a_known_filter():
    clean = np.random.default_rng(0).standard_normal(3 * RATE, np.float32)
    coloured = signal.lfilter([1, -0.7], 1, clean).astype(np.float32)
    hertz, response = signal.freqz([1, -0.7], worN=513, include_nyquist=True, fs=RATE)
    truth = 20 * np.log10(abs(response))
    np.testing.assert_allclose(log_spectral_difference(coloured, clean), truth, rtol=0, atol=0.2)

    def error(processed, estimate=None):
        trial = Trial(clean, processed, RATE, coloured, coloured, estimate)
        return Metric.create("filter_error").score(trial).total

    assert error(coloured) == pytest.approx(truth[(hertz >= 100) & (hertz <= 7000)].std(), abs=0.01)
    assert error(coloured, truth + 12) < 0.02
    assert error(3 * clean) < 1e-4


def test_word_errors_pool_as_counts():
    silence = toys.silence(0)
    trial = Trial(silence, silence, words=("One", "two,", "six"), hypothesis=("one", "six", "six"))
    score = Metric.create("wer").score(trial)
    assert (score.total, score.count, score.parts["substitutions"]) == (100, 3, 100)
