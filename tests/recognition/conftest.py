import numpy as np
import pytest
import soundfile

import anechoic
from anechoic import SAMPLE_RATE


@pytest.fixture(scope="session")
def utterances(tmp_path_factory):
    """Synthetic digit strings that are not among the bundled model's training examples."""
    pytest.importorskip("espeakng_loader")
    corpus = anechoic.Corpus.create("synthetic", speakers=4, per_speaker=2, seed=11)
    return corpus.utterances(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def speech(utterances):
    """One voice's samples, and its words."""
    first, second = utterances[:2]
    return np.concatenate([first.load(), second.load()]), " ".join(first.words + second.words)


@pytest.fixture
def write(tmp_path):
    def write_file(name, samples, rate=SAMPLE_RATE):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, samples, rate)
        return path

    return write_file
