"""Divides speech into what trains and what tests."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from anechoic.audio import SAMPLE_RATE, Samples
from anechoic.contracts.data import Corpus, Utterance
from anechoic.errors import AnechoicError, suggestion
from anechoic.recipe import Data

DEFAULT_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Item:
    """One thing to test: an utterance, or a clip of several."""

    id: str
    speaker: str
    words: tuple[str, ...] | None
    parts: tuple[Utterance, ...]
    fold: int
    clip: float | None = None
    place: int = 0
    """Among the items of all tested folds. Degradations base their draws on it."""

    def load(self) -> Samples:
        """The clean samples."""
        if self.clip is None:
            return self.parts[0].load()
        length, pieces = round(self.clip * SAMPLE_RATE), []
        for part in self.parts:
            pieces.append(part.load())
            if sum(map(len, pieces)) >= length:
                break
        return np.concatenate(pieces)[:length]


@dataclass(frozen=True, eq=False)
class Fold:
    """Speech to train on, and the items to test the result with."""

    number: int
    training: Sequence[Utterance]
    test: Sequence[Item]


def split(
    data: Data, read: Callable[[Corpus], Sequence[Utterance]], notes: list[str]
) -> list[Fold]:
    """The folds of `data`, whose corpora `read` lists. What is left out goes into `notes`."""
    speech = read(data.corpus)
    if data.test_corpus is not None:
        tested, training = [(each, 0) for each in read(data.test_corpus)], {0: speech}
    elif data.test_speakers:
        tested, training = _by_name(speech, data.test_speakers)
    else:
        tested, training = _in_folds(speech, data)
    if data.test_folds == ():
        return [Fold(0, training[0], [])]

    items = _items(tested, data, notes)
    folds = [Fold(n, training[n], [item for item in items if item.fold == n]) for n in training]
    folds = [fold for fold in folds if fold.test]
    for fold in folds:
        _note_untrained_words(fold, notes)
    return folds


_Division = tuple[list[tuple[Utterance, int]], dict[int, Sequence[Utterance]]]
"""The tested utterances with their folds, and each fold's training speech."""


def _by_name(speech: Sequence[Utterance], names: Sequence[str]) -> _Division:
    speakers = dict.fromkeys(each.speaker for each in speech)
    for name in names:
        if name not in speakers:
            raise AnechoicError(
                f"test_speakers: no speaker is {name}; {suggestion(name, speakers)}"
            )
    tested = [(each, 0) for each in speech if each.speaker in names]
    return tested, {0: [each for each in speech if each.speaker not in names]}


def _in_folds(speech: Sequence[Utterance], data: Data) -> _Division:
    owners = [each.speaker if data.split == "speakers" else each.id for each in speech]
    places = {owner: place for place, owner in enumerate(dict.fromkeys(owners))}
    if data.split == "utterances":
        # Recordings often come in a cycle of words, which would put all of one word in one fold.
        by_words = sorted(speech, key=lambda each: each.words or ())
        places = {each.id: place for place, each in enumerate(by_words)}
    count = data.folds or min(DEFAULT_FOLDS, len(places))
    if data.test_folds != () and len(places) < (needed := max(count, 2)):
        cure = "give a `test_corpus`, or write `split: utterances` to test on known speakers"
        raise AnechoicError(
            f"{needed} folds need {needed} {data.split}, and the corpus {data.corpus.label} has"
            f" {len(places)}: {'lower `folds`' if len(places) > 1 else cure}"
        )
    if beyond := [fold for fold in (*(data.test_folds or ()), *data.held_out) if fold >= count]:
        raise AnechoicError(f"there is no fold {beyond[0]}: the folds are 0 to {count - 1}")
    dealt = [(each, places[owner] % count) for each, owner in zip(speech, owners, strict=True)]
    dealt = [(each, fold) for each, fold in dealt if fold not in data.held_out]
    if data.test_folds == ():
        return [], {0: [each for each, _ in dealt]}
    numbers = sorted(set(data.test_folds or range(count)) - set(data.held_out))
    training: dict[int, Sequence[Utterance]] = {
        number: [each for each, fold in dealt if fold != number] for number in numbers
    }
    return [(each, fold) for each, fold in dealt if fold in training], training


def _items(tested: list[tuple[Utterance, int]], data: Data, notes: list[str]) -> list[Item]:
    if data.words:
        vocabulary, before = set(data.words), len(tested)
        unsaid = sorted(vocabulary.difference(*(each.words or () for each, _ in tested)))
        tested = [(u, fold) for u, fold in tested if u.words and vocabulary.issuperset(u.words)]
        if len(tested) < before:
            notes.append(
                f"{len(tested)} of {before} utterances are made of `words` and can be tested"
            )
        if unsaid and not tested:
            listed = ", ".join(unsaid[:20])
            raise AnechoicError(f"no utterance is left to test: none has the `words` {listed}")
    if not tested:
        raise AnechoicError("no utterance is left to test: check `words` and the folds")
    if data.clip is None:
        items = [Item(each.id, each.speaker, each.words, (each,), fold) for each, fold in tested]
    else:
        clips = defaultdict(list)
        for each, fold in tested:
            clips[each.speaker, fold].append(each)
        items = [
            Item(parts[0].id, speaker, None, tuple(parts), fold, data.clip)
            for (speaker, fold), parts in clips.items()
        ]
    if repeated := [id for id, uses in Counter(item.id for item in items).items() if uses > 1]:
        raise AnechoicError(f"two test utterances have the id {repeated[0]}")
    # A regular choice could fall in step with the cycle of responses.
    places = np.random.default_rng(0).permutation(len(items))[: data.limit]
    return [replace(items[place], place=place) for place in sorted(places.tolist())]


def _note_untrained_words(fold: Fold, notes: list[str]) -> None:
    trained = {word for each in fold.training for word in each.words or ()}
    untrained = sorted({word for item in fold.test for word in item.words or ()} - trained)
    if trained and untrained:
        listed = ", ".join(untrained[:20]) + (", …" if len(untrained) > 20 else "")
        notes.append(f"fold {fold.number} tests words that its training never has: {listed}")
