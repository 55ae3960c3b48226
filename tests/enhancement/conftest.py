from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from anechoic import Corpus


@pytest.fixture(scope="session")
def voices():
    pytest.importorskip("espeakng_loader")
    return Corpus.create("synthetic", speakers=4, per_speaker=5).utterances(Path())


@pytest.fixture(scope="session")
def speech(voices):
    """Five seconds of one synthetic voice."""
    return np.concatenate([each.load() for each in voices[:5]])[:80_000]


@pytest.fixture(scope="session")
def colour():
    """A minimum-phase filter: a resonance at 2 kHz, and weak bass."""

    def coloured(samples):
        filtered = signal.lfilter([1, -0.8], [1, -1.2, 0.72], samples, axis=0)
        return (filtered * samples.std() / filtered.std()).astype(np.float32)

    return coloured


@pytest.fixture(scope="session")
def coloured(speech, colour):
    return colour(speech)


@pytest.fixture(scope="session")
def real_speech(data):
    """Ten seconds each of ten LibriSpeech speakers that no bundled model has heard."""
    return [each.load()[:160_000] for each in Corpus.create("librispeech").utterances(data)[:40:4]]
