import numpy as np
import pytest

from anechoic import SAMPLE_RATE, AcousticModel


@pytest.mark.parametrize(("frames_per_part", "expected"), [(2, [0, 1, 2]), (5, [0, 2])])
def test_a_faint_word_counts_in_fast_speech_only(monkeypatch, frames_per_part, expected):
    model = AcousticModel.create("tdnn")
    recognizer = model.recognizer(model.bundled())
    clear = np.repeat(np.arange(1, 5), frames_per_part)
    labels = np.r_[clear, np.zeros(4, int), clear + 8]
    logits = np.full((len(labels), 45), -20, np.float32)
    logits[range(len(labels)), labels] = 0
    logits[np.flatnonzero(labels == 0), range(5, 9)] = -1.5  # The second word, in the pause.
    monkeypatch.setattr(recognizer, "_logits", lambda samples: logits)

    (words,) = recognizer.recognize([np.ones(2 * SAMPLE_RATE, np.float32)])

    assert [recognizer.vocabulary.index(word.text) for word in words] == expected
