"""What each enhancer of coloration finds and does, through the Python API."""

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

import anechoic
from anechoic import AnechoicError, Enhancer, Model, Training, Utterance, enhance
from anechoic import log_spectral_difference as difference

BLIND = ["spectral-average", "mean-log", "pof", "pof-refined"]
HERTZ = np.linspace(0, 8000, 513)
BAND = (HERTZ >= 100) & (HERTZ <= 7000)
SECOND = np.arange(16000) / 16000


def rms(curve):
    return curve[BAND].std()


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def gains(after, before, rate=16000):
    hertz, power = signal.welch(np.stack([after, before]), rate, nperseg=rate // 16)
    return hertz, 10 * np.log10(power[0] / power[1])


@pytest.mark.parametrize("method", BLIND[:3])
def test_a_filter_moves_the_estimate_by_its_own_response(method, speech, coloured):
    before, after = (enhance(x, method=method).coloration for x in (speech, coloured))
    assert rms(after - before - difference(coloured, speech)) < 0.6


@pytest.mark.parametrize("method", [*BLIND[2:], "auto"])
def test_real_speech_loses_much_of_its_coloration(method, real_speech, colour):
    before = [rms(difference(colour(x), x)) for x in real_speech]
    after = [rms(difference(enhance(colour(x), method=method).samples, x)) for x in real_speech]
    assert np.mean(after) < 0.75 * np.mean(before)


def test_auto_returns_clean_speech_bit_for_bit(real_speech):
    results = [enhance(x) for x in real_speech]
    assert sum(np.array_equal(r.samples, x) for r, x in zip(results, real_speech, strict=True)) >= 7
    assert all("coloration" in result.findings for result in results)


def test_auto_removes_long_reverberation_and_says_how_long(real_speech):
    tail = noise(16000) * 1e-3 ** (SECOND / 0.8)
    tail[0] = np.linalg.norm(tail)
    dry = np.concatenate(real_speech[:3])
    wet = signal.fftconvolve(dry, tail / tail[0] / 2)[: len(dry)]
    result = enhance(wet)
    assert float(result.findings["reverberation time"].split()[0]) == pytest.approx(0.8, rel=0.4)
    before, after = (np.corrcoef(x, dry)[0, 1] for x in (wet, result.samples))
    assert after > before + 0.02


def test_the_oracle_at_minimum_phase_restores_the_waveform(speech, coloured):
    oracle = Enhancer.create("oracle", max_gain=40, spare_noise=False)
    restored = enhance(coloured, method=oracle, clean=speech).samples
    assert np.corrcoef(restored, speech)[0, 1] > 0.98 > 0.7 > np.corrcoef(coloured, speech)[0, 1]
    with pytest.raises(AnechoicError, match="needs the clean recording"):
        enhance(coloured, method="oracle")


def test_zero_phase_shifts_no_phase(coloured):
    result = enhance(coloured, method=Enhancer.create("pof", phase="zero"))
    _, cross = signal.csd(coloured, result.samples, nperseg=4096)
    assert np.median(np.abs(np.angle(cross))) < 0.01


def test_gains_keep_to_their_limit_and_loudness_stays(coloured):
    result = enhance(coloured, method=Enhancer.create("pof", max_gain=4))
    _, gain = gains(result.samples, coloured)
    assert 3.5 < np.abs(gain[5:]).max() < 4.5
    assert result.samples.std() == pytest.approx(coloured.std(), rel=0.1)


@pytest.mark.parametrize("method", [*BLIND, "auto"])
@pytest.mark.parametrize("hiss", [0, 1e-4])
def test_a_dead_band_is_not_raised(method, hiss, speech):
    narrow = soxr.resample(soxr.resample(speech, 16000, 8000), 8000, 16000)
    narrow += hiss * noise(len(narrow))
    result = enhance(narrow, method=method).samples
    hertz, (after, before) = signal.welch(np.stack([result, narrow]), 16000, nperseg=1024)
    assert after[hertz > 4400].sum() < 1.3 * before[hertz > 4400].sum() + 1e-9 * before.sum()


def test_the_papers_filter_does_raise_noise(coloured):
    noisy = coloured + 0.003 * noise(len(coloured))
    spared, raised = (
        enhance(noisy, method=Enhancer.create("oracle", spare_noise=spare), clean=np.diff(noisy))
        for spare in (True, False)
    )
    assert raised.samples[:1500].std() > 1.5 * spared.samples[:1500].std()


def with_pause(samples, pause):
    # In a pause, and by whole hops, so that the frames of speech stay the same.
    middle = 512 * (40 + samples[: 512 * 120].reshape(-1, 512)[40:].std(axis=1).argmin())
    return np.concatenate([pause, samples[:middle], pause, samples[middle:], pause])


@pytest.mark.parametrize("method", BLIND[2:])
@pytest.mark.parametrize(
    ("change", "tolerance"),
    [
        (lambda x: x / 100, 0.02),
        (lambda x: x * 100, 0.02),
        (lambda x: x + 0.2, 0.02),
        (lambda x: np.stack([x, -x], axis=1), 0.02),
        (lambda x: np.stack([0 * x, x], axis=1), 0.02),
        (lambda x: with_pause(x, np.zeros(96 * 512)), 0.4),
        (lambda x: with_pause(x, 1e-5 * noise(96 * 512)), 0.4),
    ],
    ids=["quiet", "loud", "offset", "opposed", "dead channel", "digital silence", "faint hiss"],
)
def test_the_filter_is_the_same(method, change, tolerance, coloured):
    usual, changed = (enhance(x, method=method).coloration for x in (coloured, change(coloured)))
    assert rms(changed - usual) < tolerance < 2 < rms(usual)


@pytest.mark.parametrize("method", [*BLIND, "auto"])
@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(0), "silent"),
        (np.zeros(16000), "silent"),
        (np.full(16000, 0.25), "silent"),
        (0.1 * noise(800), "shorter"),
        (0.1 * noise(48000), "steady"),
        (0.5 * np.sin(2 * np.pi * 440 * SECOND), "tones"),
    ],
    ids=["empty", "silence", "offset", "50 ms", "noise", "tone"],
)
def test_what_is_not_speech_comes_back_unchanged(method, samples, reason):
    result = enhance(samples, method=method)
    np.testing.assert_array_equal(result.samples, np.float32(samples))
    assert reason in result.findings["unchanged"]


def test_muffled_or_brief_speech_is_still_speech(real_speech):
    muffle = signal.butter(3, 200, fs=16000)
    for clip in real_speech:
        for samples in (signal.lfilter(*muffle, clip), clip[16000:40000]):
            assert "unchanged" not in enhance(samples, method="mean-log").findings


@settings(max_examples=25)
@given(st.sampled_from([*BLIND, "auto"]), st.integers(0, 30_000), st.integers(-25, 6), st.data())
def test_no_scrap_of_speech_gives_a_blast(coloured, method, length, exponent, data):
    scrap = coloured[data.draw(st.integers(0, 40_000)) :][:length] * np.float32(10.0**exponent)
    scrap[data.draw(st.slices(max(length, 1)))] = 0
    samples = enhance(scrap, method=method).samples
    assert samples.shape == scrap.shape
    assert np.linalg.norm(np.float64(samples)) <= 1.5 * np.linalg.norm(np.float64(scrap))


@pytest.mark.parametrize("rate", [22050, 44100, 96000])
def test_other_rates_get_the_same_filter_and_keep_their_treble(rate, coloured):
    usual = enhance(coloured, method="pof")
    wide = soxr.resample(coloured, 16000, rate)
    assert rms(enhance(wide, rate=rate, method="pof").coloration - usual.coloration) < 0.3

    smooth = np.float32(HERTZ / 8000 * -10)
    probe = np.concatenate([wide, 0.01 * noise(rate)])
    result = enhance(
        probe, rate=rate, method=Model(Enhancer.create("filter"), {"coloration": smooth})
    )
    hertz, gain = gains(result.samples[-rate // 2 :], probe[-rate // 2 :], rate)
    above = gain[(hertz > 6000) & (hertz < 0.49 * rate)]
    assert np.abs(np.diff(above)).max() < 0.6 < 3 < above[0]
    assert above.min() > -0.3


@pytest.mark.parametrize("method", ["pof", "auto"])
def test_the_stereo_image_stays(method, coloured):
    stereo = np.stack([coloured, -0.3 * coloured, 0 * coloured], axis=1)
    left, right, dead = enhance(stereo, method=method).samples.T
    assert not np.allclose(left, coloured, atol=1e-3)
    np.testing.assert_allclose(right, -0.3 * left, atol=1e-4)
    assert not dead.any()


def test_a_chain_equals_its_steps_in_turn(coloured):
    first = enhance(coloured, method="mean-log").samples
    chained = enhance(coloured, method="mean-log+none+pof")
    np.testing.assert_allclose(chained.samples, enhance(first, method="pof").samples, atol=1e-5)
    assert ", then " in chained.findings["coloration"]
    with pytest.raises(AnechoicError, match="oracle needs the clean signal"):
        enhance(coloured, method="pof+oracle")


def test_a_filter_fitted_on_many_speakers_beats_each_ones_own(real_speech, colour, tmp_path):
    anechoic.fit_filter(map(colour, real_speech[:7]), method="pof").save(tmp_path / "desk.npz")
    errors = [
        rms(enhance(colour(x), method=method).coloration - difference(colour(x), x))
        for method in (tmp_path / "desk.npz", "pof")
        for x in real_speech[7:]
    ]
    assert sum(errors[:3]) < sum(errors[3:])


def test_a_list_of_samples_is_one_recording_to_fit(coloured):
    listed, whole = (anechoic.fit_filter(x, method="mean-log") for x in (list(coloured), coloured))
    np.testing.assert_array_equal(listed.parameters["coloration"], whole.parameters["coloration"])


@pytest.mark.parametrize("method", ["spectral-average", "mean-log", {"name": "pof", "filters": 6}])
def test_a_model_trained_on_a_voice_finds_its_channel(method, voices, speech, coloured):
    options = dict(method) if isinstance(method, dict) else {"name": method}
    enhancer = Enhancer.create(options.pop("name"), **options)
    model = Model(enhancer, enhancer.fit(Training(voices[:5])))
    assert rms(enhance(coloured, method=model).coloration - difference(coloured, speech)) < 1.2
    with pytest.raises(AnechoicError, match="holds no speech"):
        enhancer.fit(Training([Utterance("a", "b", np.zeros(16000, np.float32))]))


def test_the_refined_estimate_can_be_trained(voices, speech, coloured):
    pytest.importorskip("torch")
    enhancer = Enhancer.create("pof-refined", steps=30)
    model = Model(enhancer, enhancer.fit(Training(voices[:5])))
    truth = difference(coloured, speech)
    assert rms(enhance(coloured, method=model).coloration - truth) < 0.7 * rms(truth)
