"""The conformance suites of corpora and of sets of impulse responses."""

from collections import Counter
from collections.abc import Sequence

from anechoic.contracts.data import Corpus, Response, Responses, Utterance
from anechoic.testing.subject import Subject, require, require_array


def _require_ids(
    first: Sequence[Utterance | Response], again: Sequence[Utterance | Response]
) -> None:
    ids = [item.id for item in first]
    require(ids, "it is empty")
    require(all(isinstance(name, str) and name for name in ids), "an id is empty or not text")
    commonest, uses = Counter(ids).most_common(1)[0]
    require(uses == 1, f"{commonest!r} occurs {uses} times")
    require(ids == [item.id for item in again], "a second listing differed")


def _utterance_ids(subject: Subject[Corpus]) -> None:
    """It lists utterances with distinct ids, in a fixed order."""
    corpus = subject.component
    _require_ids(corpus.utterances(subject.data), corpus.utterances(subject.data))


def _labels(subject: Subject[Corpus]) -> None:
    """Each has a speaker, and its transcript, if any, is a tuple of single words."""
    for utterance in subject.component.utterances(subject.data):
        speaker, words = utterance.speaker, utterance.words
        require(isinstance(speaker, str) and speaker, f"{utterance.id}: the speaker is {speaker!r}")
        single = isinstance(words, tuple) and all(word.split() == [word] for word in words)
        require(words is None or single, f"{utterance.id}: the words are {words!r}")


def _audio(subject: Subject[Corpus]) -> None:
    """A sample of them load as finite mono audio."""
    utterances = subject.component.utterances(subject.data)
    for utterance in utterances[:: len(utterances) // 10 + 1]:
        require_array(utterance.load(), utterance.id, (None,))


def _response_ids(subject: Subject[Responses]) -> None:
    """It lists responses with distinct ids, in a fixed order."""
    _require_ids(subject.component.load(subject.data), subject.component.load(subject.data))


def _response_samples(subject: Subject[Responses]) -> None:
    """Each is finite, mono and not silent."""
    for response in subject.component.load(subject.data):
        require_array(response.samples, response.id, (None,))
        require(response.samples.any(), f"{response.id} is silent")


CORPUS = (_utterance_ids, _labels, _audio)
RESPONSES = (_response_ids, _response_samples)
