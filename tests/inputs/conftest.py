from pathlib import Path

import numpy as np
import pytest

from anechoic import Corpus


@pytest.fixture(scope="session")
def spoken():
    """A few digits in a synthetic voice, in whole steps of 16 bits; and their words."""
    pytest.importorskip("espeakng_loader")
    said = Corpus.create("synthetic", speakers=1, per_speaker=2, seed=11).utterances(Path())
    samples = np.concatenate([each.load() for each in said])
    return np.rint(samples * 2**15) / 2**15, " ".join(said[0].words + said[1].words)
