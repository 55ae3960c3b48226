import itertools
from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from anechoic import FRAME_RATE, SAMPLE_RATE, Recognizer, Word
from anechoic.recognition.windows import words_in

HOP = SAMPLE_RATE // FRAME_RATE


class Plateaus(Recognizer):
    """Each stretch at one whole-numbered level is a word."""

    def recognize(self, signals):
        return [list(self.words(np.rint(samples[::HOP]))) for samples in signals]

    def words(self, levels):
        edges = np.flatnonzero(np.diff(levels, prepend=-1, append=-1))
        for start, end in itertools.pairwise(edges):
            if levels[start]:
                yield Word(str(int(levels[start])), start / FRAME_RATE, end / FRAME_RATE)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([1, 30, 2500]), st.integers(5000, 400_000))
def test_windows_find_what_one_pass_finds(seed, longest_pause, block):
    rng = np.random.default_rng(seed)
    levels = np.zeros(0)
    while len(levels) < 70 * FRAME_RATE:
        pause, word = rng.integers(longest_pause), rng.integers(25, 90)
        levels = np.r_[levels, np.zeros(pause), np.full(word, len(levels) % 997 + 1)]
    samples = np.repeat(levels, HOP).astype(np.float32)
    blocks = np.split(samples, range(block, len(samples), block))

    with mock.patch("anechoic.recognition.windows.may_be_speech", np.any):
        found = list(words_in(blocks, Plateaus(), lambda seconds: None))

    expected = Plateaus().recognize([samples])[0]
    assert [word.text for word in found] == [word.text for word in expected]
    times = [[(word.start, word.end) for word in words] for words in (found, expected)]
    np.testing.assert_allclose(*times, atol=1.1 / FRAME_RATE)
