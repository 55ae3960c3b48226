import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soxr
from nara_wpe.wpe import build_y_tilde
from scipy import signal

import anechoic
from anechoic import Corpus, Enhancer, Metric, Recording, Responses, Trial
from anechoic.testing import toys
from anechoic_plugins.enhancers.dereverberation import dereverberator, mask_network
from anechoic_plugins.enhancers.dereverberation.guided_wpe import guided_wpe
from anechoic_plugins.neural.network import Network

pytest.importorskip("espeakng_loader")

RATE = 16_000
VOICE = Corpus.create("synthetic", speakers=1, per_speaker=4).utterances(Path())
DRY = np.concatenate([utterance.load() for utterance in VOICE])
WET = toys.reverberate(DRY)
METHODS = ["dereverb", "late-suppression", "wpe"]


def enhanced(samples, method="dereverb", rate=RATE):
    return anechoic.enhance(samples, method=method, rate=rate).samples


def measure(name, clean, processed):
    return Metric.create(name).score(Trial(clean, processed)).total


def difference_db(one, other):
    return 20 * np.log10(np.linalg.norm(one - other) / np.linalg.norm(other) + 1e-12)


@pytest.fixture(scope="module")
def plain():
    return enhanced(WET)


@pytest.mark.parametrize("channels", [1, 2])
def test_guided_wpe_is_weighted_least_squares(channels):
    rng = np.random.default_rng(0)
    frames = rng.standard_normal((200, channels, 6), np.float32).view(np.complex64)
    power = rng.uniform(0.1, 10, (200, 3)).astype(np.float32)
    result = guided_wpe(frames, power, taps=5, delay=2)
    for index in range(3):
        now, scale = frames[:, :, index], power[:, index, None] ** -0.5
        past = build_y_tilde(now.T, 5, 2).T
        filters = np.linalg.lstsq(past * scale, now * scale)[0]
        np.testing.assert_allclose(result[:, :, index], now - past @ filters, rtol=0, atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_reverberation_falls_and_loudness_stays(method):
    output = enhanced(WET, method)
    assert measure("fwsegsnr", DRY, output) > measure("fwsegsnr", DRY, WET) + 0.5
    assert output.std() == pytest.approx(WET.std(), rel=0.05)


def test_dereverb_gains_twice_what_wpe_does_in_a_measured_room(data):
    utterances = Corpus.create("librispeech").utterances(data)[1:9:4]
    responses = Responses.create("air", room="lecture", positions=[3]).load(data)
    scores = []
    for utterance, response in zip(utterances, responses, strict=False):
        clean, delay = utterance.load()[: 8 * RATE], abs(response.samples).argmax()
        wet = signal.fftconvolve(clean, response.samples)[delay:][: len(clean)]
        outputs = wet, enhanced(wet, "wpe"), enhanced(wet)
        scores.append([[measure(m, clean, y) for m in ("fwsegsnr", "stoi")] for y in outputs])
    none, wpe, ours = np.mean(scores, axis=0)
    assert (ours - none > 2 * (wpe - none)).all()


@pytest.mark.parametrize("method", ["dereverb", "late-suppression"])
def test_dry_speech_is_left_alone(method):
    result = anechoic.enhance(DRY, method=method)
    np.testing.assert_array_equal(result.samples, DRY)
    assert "reverberation" in result.findings["unchanged"]


@pytest.mark.parametrize("gain", [1e-4, 1e-2, 100])
def test_level_does_not_matter(plain, gain):
    enhancer, recording = Enhancer.create("dereverb"), anechoic.open_audio(WET * np.float32(gain))
    blocks = enhancer.analyse([recording], enhancer.bundled()).apply(recording)
    assert difference_db(np.concatenate(list(blocks))[:, 0] / gain, plain) < -50


def test_an_offset_passes_untouched(plain):
    output = enhanced(WET + np.float32(0.1)) - np.float32(0.1)
    assert difference_db(output[1000:-1000], plain[1000:-1000]) < -20


def test_digital_silence_stays_and_changes_little(plain):
    output = enhanced(np.pad(WET, 3 * RATE))
    assert not output[: 2 * RATE].any()
    assert difference_db(output[3 * RATE : -3 * RATE], plain) < -20


@pytest.mark.parametrize("second", [0, -1, 0.5])
def test_the_stereo_image_stays(second):
    left, right = enhanced(np.c_[WET, second * WET]).T
    np.testing.assert_allclose(right, second * left, rtol=0, atol=1e-3)
    assert measure("fwsegsnr", DRY, left) > measure("fwsegsnr", DRY, WET) + 2


@pytest.mark.parametrize("rate", [8_000, 44_100])
def test_other_rates_gain_as_much(plain, rate):
    output = enhanced(soxr.resample(WET, RATE, rate), rate=rate)
    ours, expected = soxr.resample(output, rate, 8000), soxr.resample(plain, RATE, 8000)
    assert difference_db(ours[: len(expected)], expected[: len(ours)]) < -10


@pytest.mark.parametrize("method", ["dereverb", "late-suppression"])
def test_the_band_above_8_khz_stays_without_a_step(method):
    rng = np.random.default_rng(0)
    voice = soxr.resample(DRY, RATE, 48_000)
    dry = voice + 0.3 * abs(voice) * rng.standard_normal(len(voice))
    response = rng.normal(0, 0.03, 24_000) * np.logspace(0, -3, 24_000)
    response[0] = 1
    wet = signal.fftconvolve(dry, response)[: len(dry)].astype(np.float32) / 4
    (_, before), (_, after) = (
        signal.welch(each, nperseg=96) for each in (wet, enhanced(wet, method, 48_000))
    )
    change = 10 * np.log10(after / before)  # In steps of 500 Hz.
    assert not np.allclose(change, 0, rtol=0, atol=0.01)
    assert abs(change[17] - change[15]) < 1
    assert abs(change[16:47]).max() < 3


@pytest.mark.parametrize("method", [Enhancer.create("dereverb", taps=0), "late-suppression"])
def test_stretches_leave_no_seams(monkeypatch, method):
    wet = np.tile(WET, 3)
    whole = enhanced(wet, method)
    monkeypatch.setattr(dereverberator, "_LONGEST_STRETCH", 500)
    assert difference_db(enhanced(wet, method), whole) < -30


def test_a_long_recording_in_a_room_has_no_seams():
    """The input repeats, so the output must too: across blocks and stretches as well as within."""
    period = WET[: len(WET) // 128 * 128]
    repeats = 100 * RATE // len(period)
    result = anechoic.enhance(np.tile(np.c_[period, 0.5 * np.roll(period, 5)], (repeats, 1)))
    assert {"reverberation time", "coloration"} <= result.findings.keys()

    periods = result.samples.reshape(repeats, -1, 128 * 2)[1:-1]
    usual = np.median(periods, axis=0)
    errors, levels = (np.linalg.norm(each, axis=-1) for each in (periods - usual, usual))
    assert 20 * np.log10((errors / (levels + 0.1 * levels.mean())).max()) < -20


class Endless(Recording):
    rate, channels = RATE, 1

    def __init__(self, repeats):
        self.length = repeats * len(WET)

    def blocks(self):
        return (WET[:, None] for _ in range(self.length // len(WET)))


def test_memory_does_not_grow_with_length():
    enhancer = Enhancer.create("late-suppression")
    correction = enhancer.analyse([Endless(1)], enhancer.bundled())

    def peak(recording):
        tracemalloc.start()
        assert sum(map(len, correction.apply(recording))) == recording.length
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(Endless(36)) < 1.2 * peak(Endless(12))


def test_it_runs_without_pytorch(tmp_path):
    np.save(tmp_path / "wet.npy", WET)
    code = (
        "import sys, anechoic, numpy;"
        "result = anechoic.enhance(numpy.load('wet.npy'), method='dereverb');"
        "print('reverberation time' in result.findings, 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert output.split() == [b"True", b"False"]


def test_a_briefly_trained_mask_beats_none_in_new_rooms():
    torch = pytest.importorskip("torch")
    network = Network(Enhancer.create("dereverb", steps=60).fit(anechoic.Training(VOICE)))
    inputs, *targets = next(mask_network._batches(anechoic.Training(VOICE, seed=1)))
    outputs = np.stack([network(each) for each in inputs])
    trained, none = (
        mask_network._loss(*map(torch.from_numpy, [each, *targets]))
        for each in (outputs, 0 * outputs)
    )
    assert trained < 0.95 * none
