import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, signal

from anechoic import AnechoicError, Features
from anechoic.testing import toys
from anechoic_plugins.features.mel import mel_energies


def slow_mel_energies(samples, bands):
    mels = np.linspace(*2595 * np.log10(1 + np.array([64, 8000]) / 700), bands + 2)
    bins = 2595 * np.log10(1 + np.arange(257) * 16000 / 512 / 700)
    triangles = np.array([np.interp(bins, mels[b : b + 3], [0, 1, 0]) for b in range(bands)])
    rows = []
    for start in range(0, len(samples) - 399, 160):
        frame = samples[start : start + 400].astype(float)
        frame = frame - frame.mean()
        frame = frame - 0.97 * np.append(frame[0], frame[:-1])
        rows.append(triangles @ np.abs(np.fft.rfft(frame * np.hamming(400), 512)) ** 2)
    return np.reshape(rows, (-1, bands))


@given(length=st.integers(0, 30_000), bands=st.sampled_from([2, 13, 24, 40]))
def test_mel_energies_equal_those_of_a_loop_over_frames(length, bands):
    samples = np.random.default_rng(length).normal(0.2, 0.1, length).astype(np.float32)
    expected = slow_mel_energies(samples, bands)
    np.testing.assert_allclose(mel_energies(samples, bands), expected, rtol=1e-3)


def test_cepstra_are_scipys_cosine_transform_and_deltas_its_smoothed_slope():
    speech = toys.speech()
    cepstra, deltas, second = np.split(Features.create("mfcc").extract(speech), 3, axis=1)
    expected = fft.dct(Features.create("logmel").extract(speech), norm="ortho")[:, 1:13]
    np.testing.assert_allclose(
        np.diff(cepstra[:, 1:], axis=0), np.diff(expected, axis=0), atol=1e-4
    )
    for frames, slopes in ((cepstra, deltas), (deltas, second)):
        smoothed = signal.savgol_filter(frames, 5, 1, deriv=1, axis=0, mode="nearest")
        np.testing.assert_allclose(slopes, smoothed, atol=1e-4)


@pytest.mark.parametrize("name", ["logmel", "mfcc"])
@pytest.mark.parametrize("gain", [1e-4, 32768])
def test_level_offset_and_trailing_silence_do_not_change_the_features(name, gain):
    features, speech = Features.create(name), toys.speech()
    changed = gain * (np.concatenate([speech, toys.silence(20)]) + 0.01)
    expected = features.extract(speech)[:-6]
    np.testing.assert_allclose(features.extract(changed)[: len(expected)], expected, atol=0.01)


def test_power_gains_predict_what_a_filter_does_to_noise():
    taps = signal.firwin(15, 0.4) + np.eye(15)[7] * 0.3
    noise = np.random.default_rng(0).normal(size=160_000)
    before, after = (mel_energies(x, 24).mean(axis=0) for x in (noise, np.convolve(noise, taps)))
    [gains] = Features.create("logmel").power_gains(taps[None])
    np.testing.assert_allclose(gains, after / before, rtol=0.05)


def test_more_cepstra_than_bands_are_refused():
    with pytest.raises(AnechoicError, match="at most 10"):
        Features.create("mfcc", bands=10)
