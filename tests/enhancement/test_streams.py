"""Transforms and filters over blocks, against SciPy on the whole signal."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from anechoic_plugins.stft import Stft, convolved, in_context

CUTS = st.lists(st.integers(0, 3000), max_size=6).map(sorted)


def noise(length):
    return np.random.default_rng(length).standard_normal((length, 2), np.float32)


@given(st.integers(1, 3000), CUTS, st.sampled_from([8000, 16000, 22050, 44100]))
def test_the_inverse_gives_the_signal_back_however_it_is_cut(length, cuts, rate):
    samples, transform = noise(length), Stft(16, 4).at(rate)
    blocks = transform.inverse(transform.forward(np.split(samples, cuts)), length)
    np.testing.assert_allclose(np.concatenate(list(blocks)), samples, atol=1e-5)


@given(st.integers(1, 3000), CUTS, st.integers(1, 100), st.floats(0, 0.99))
def test_filtering_in_blocks_is_convolution(length, cuts, size, share):
    samples, taps, delay = noise(length), noise(size)[:, 0], int(share * size)
    blocks = convolved(np.split(samples, cuts), taps, delay=delay, length=length)
    whole = signal.convolve(samples, taps[:, None], method="direct")[delay:][:length]
    np.testing.assert_allclose(np.concatenate(list(blocks)), whole, atol=1e-4)


@given(
    sizes=st.lists(st.integers(0, 30), max_size=8),
    step=st.integers(1, 20),
    margin=st.integers(0, 25),
)
def test_stretches_cover_a_stream_once_and_amid_their_margins(sizes, step, margin):
    frames = np.arange(sum(sizes))
    covered = []
    for around, stretch in in_context(np.split(frames, np.cumsum(sizes)), step=step, margin=margin):
        own = around[stretch]
        expected = frames[max(own[0] - margin, 0) : own[-1] + 1 + margin]
        np.testing.assert_array_equal(around, expected)
        covered += own.tolist()
    assert covered == frames.tolist()
