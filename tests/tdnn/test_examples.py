import itertools
from collections import Counter

import numpy as np

from anechoic import Features, Training
from anechoic_plugins.acoustic_models.tdnn.batches import batches, spoilt
from anechoic_plugins.acoustic_models.tdnn.examples import PAUSE, Aligned, Example, Examples
from anechoic_plugins.features.mel import HOP

HERTZ = {"common": 500, "rare": 3000}
LABELS = {"common": 1, "rare": 2}


def utterance(word):
    """A tone between two pauses."""
    labels = np.repeat(np.int32([PAUSE, LABELS[word], PAUSE]), 20)
    tone = np.sin(2 * np.pi * HERTZ[word] / 16_000 * np.arange(len(labels) * HOP))
    samples = (tone * np.repeat(labels > 0, HOP)).astype(np.float32)
    return Aligned("speaker", Example(samples, labels), [(word, 20, 40)])


def examples(count):
    corpus = [utterance("common")] * 49 + [utterance("rare")]
    return list(itertools.islice(Examples(corpus, list(HERTZ), np.random.default_rng(0)), count))


def test_a_rare_word_is_drawn_about_as_often_as_a_common_one():
    frames = Counter(np.concatenate([example.labels for example in examples(400)]).tolist())
    assert frames[LABELS["rare"]] > 0.6 * frames[LABELS["common"]]


def test_labels_stay_with_their_sound():
    for example in examples(100):
        spectra = np.abs(np.fft.rfft(example.samples.reshape(len(example.labels), HOP)))
        for word, label in LABELS.items():
            assert (100 * spectra[example.labels == label].argmax(axis=1) == HERTZ[word]).all()


def test_the_frames_of_a_word_are_centred_on_its_sound():
    source = [utterance("common").example]
    rng = np.random.default_rng(0)
    frames, labels = next(spoilt(source, (), Features.create("logmel"), Training(()), rng))
    loud = frames.max(axis=1) > -1
    assert abs(np.flatnonzero(loud).mean() - np.flatnonzero(labels).mean()) <= 0.5


def test_batches_lose_and_repeat_no_frame():
    pieces = np.split(np.arange(20_000), range(700, 20_000, 700))
    source = ((piece[:, None], piece) for piece in pieces)
    frames, labels = zip(*itertools.islice(batches(source, 3), 4), strict=True)
    np.testing.assert_array_equal(np.ravel(labels), np.arange(np.size(labels)))
    np.testing.assert_array_equal(np.ravel(frames), np.ravel(labels))
