from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from anechoic import AnechoicError, Corpus


def test_an4_holds_the_digit_benchmark(data, digits):
    utterances = Corpus.create("an4").utterances(data)
    speakers = [utterance.speaker for utterance in utterances]
    said = [u.words for u in utterances if digits.issuperset(u.words)]
    assert (len(utterances), len(set(speakers))) == (1078, 84)
    assert speakers == sorted(speakers)
    assert (len(said), sum(map(len, said))) == (204, 1181)


def test_librispeech_is_sorted_by_speaker_number(data):
    numbers = [int(u.speaker) for u in Corpus.create("librispeech").utterances(data)]
    assert numbers == sorted(set(numbers))
    assert len(numbers) == 201


@pytest.mark.parametrize("name", ["an4", "librispeech"])
def test_missing_data_gives_the_command_that_gets_it(tmp_path, name):
    with pytest.raises(AnechoicError, match=f"anechoic data fetch {name} --data '.*my data'"):
        Corpus.create(name).utterances(tmp_path / "my data")


def test_synthetic_speech_is_repeatable_varied_and_balanced():
    pytest.importorskip("espeakng_loader")
    corpus = Corpus.create(
        "synthetic", words=["Tür", "licht"], languages=["de"], speakers=4, longest=1
    )
    first, second = corpus.utterances(Path()), corpus.utterances(Path())
    assert all(np.array_equal(a.load(), b.load()) for a, b in zip(first, second, strict=True))
    assert Counter(u.words for u in first) == {("tür",): 20, ("licht",): 20}
    assert len({u.speaker for u in first}) == 4
    for samples in (u.load() for u in first):
        assert 50 * abs(samples[:1000]).max() < abs(samples).max() < 1


def test_an_unknown_language_is_named():
    pytest.importorskip("espeakng_loader")
    with pytest.raises(AnechoicError, match="no voice 'xx"):
        Corpus.create("synthetic", languages=["xx"], speakers=1).utterances(Path())
