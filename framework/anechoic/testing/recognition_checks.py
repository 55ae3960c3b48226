"""The conformance suites of features, acoustic models and room models."""

from collections.abc import Sequence

from anechoic.audio import SAMPLE_RATE, Samples
from anechoic.contracts.recognition import (
    FRAME_RATE,
    AcousticModel,
    BandEnergies,
    Features,
    Recognizer,
    Word,
)
from anechoic.contracts.rooms import RoomModel
from anechoic.testing import toys
from anechoic.testing.subject import (
    NotApplicableError,
    Subject,
    require,
    require_array,
    require_pure,
)


def _frames(subject: Subject[Features]) -> None:
    """It gives finite (frames, bins), 100 frames a second."""
    speech = toys.speech()
    frames = subject.component.extract(speech)
    require_array(frames, "the features", (None, None))
    expected = len(speech) * FRAME_RATE // SAMPLE_RATE
    require(abs(len(frames) - expected) <= 5, f"{len(frames)} frames, not about {expected}")


def _nothing_to_extract(subject: Subject[Features]) -> None:
    """Silence, 5 ms of sound and none at all give as many bins, and no NaN."""
    bins = subject.component.extract(toys.speech()).shape[1]
    for samples in (toys.silence(), toys.speech()[6000:6080], toys.silence(0)):
        require_array(subject.component.extract(samples), f"{len(samples)} samples", (None, bins))


def _extracts_purely(subject: Subject[Features]) -> None:
    """It leaves its input alone, and repeats its result."""
    require_pure(subject.component.extract, toys.speech())


def _recognizer(subject: Subject[AcousticModel]) -> Recognizer:
    return subject.component.recognizer(subject.parameters)


def _texts(recognizer: Recognizer, signals: Sequence[Samples]) -> list[list[str]]:
    results = recognizer.recognize(signals)
    require(len(results) == len(signals), f"{len(results)} results for {len(signals)} signals")
    for words, samples in zip(results, signals, strict=True):
        _require_valid(words, recognizer, samples)
    return [[word.text for word in words] for words in results]


def _require_valid(words: Sequence[Word], recognizer: Recognizer, samples: Samples) -> None:
    earliest, latest = 0.0, len(samples) / SAMPLE_RATE + 0.05
    for word in words:
        known = word.text in recognizer.vocabulary or not recognizer.vocabulary
        require(known, f"{word.text!r} is not in its vocabulary")
        require(earliest <= word.start <= word.end <= latest, f"{word} is out of place")
        require(word.confidence is None or 0 <= word.confidence <= 1, f"{word}: bad confidence")
        earliest = word.start


def _batches(subject: Subject[AcousticModel]) -> None:
    """It gives known words with times in order, the same in a batch as alone."""
    recognizer, signals = _recognizer(subject), [toys.speech(), toys.utterance(101).load()]
    together = _texts(recognizer, signals)
    alone = [_texts(recognizer, [samples])[0] for samples in signals]
    require(together == alone, f"{together} in a batch, {alone} alone")


def _no_speech(subject: Subject[AcousticModel]) -> None:
    """Silence and an empty signal give no words; an empty batch gives no results."""
    recognizer = _recognizer(subject)
    heard = _texts(recognizer, [toys.silence(), toys.silence(0)]) + _texts(recognizer, [])
    require(heard == [[], []], f"it heard {heard}")


def _learns(subject: Subject[AcousticModel]) -> None:
    """Trained on three toy words, it recognises them."""
    if subject.trained is not None:
        raise NotApplicableError("it comes trained")
    said, speech = toys.utterance(102).words or (), toys.utterance(102).load()
    if subject.component.needs_condition:
        speech = toys.reverberate(speech)
    [heard] = _texts(_recognizer(subject), [speech])
    require(heard == list(said), f"it heard {' '.join(heard)!r} for {' '.join(said)!r}")


def _reloads(subject: Subject[AcousticModel]) -> None:
    """It hears the same after a trip through a model file."""
    reloaded = subject.component.recognizer(subject.reloaded(AcousticModel))
    before, after = (r.recognize([toys.speech()]) for r in (_recognizer(subject), reloaded))
    require(before == after, f"{before} became {after}")


def _streams(subject: Subject[AcousticModel]) -> None:
    """Fed in chunks, it gives known words with times in order."""
    recognizer, speech = _recognizer(subject), toys.speech()
    if type(recognizer).stream is Recognizer.stream:
        raise NotApplicableError("it does not stream")
    stream = recognizer.stream()
    chunks = (speech[start : start + 3001] for start in range(0, len(speech), 3001))
    words = [word for chunk in chunks for word in stream.feed(chunk)] + stream.finish()
    _require_valid(words, recognizer, speech)


def _require_reverberation(room: RoomModel, samples: Samples) -> None:
    features = Features.create("logmel")
    assert isinstance(features, BandEnergies)
    bands = features.extract(samples).shape[1]
    model = room.reverberation(room.fit(toys.training(), features), features, samples)
    for name in ("direct_mean", "direct_var", "correction_mean", "correction_var"):
        require_array(getattr(model, name), name, (bands,))
    require_array(model.tail, "tail", (None, bands))
    require((model.tail >= 0).all(), "the tail has a negative energy")
    require(min(model.direct_var.min(), model.correction_var.min()) > 0, "a variance is not > 0")


def _models_a_room(subject: Subject[RoomModel]) -> None:
    """It gives finite values for each band, positive variances, and no negative energy."""
    _require_reverberation(subject.component, toys.reverberate(toys.speech()))


def _models_silence(subject: Subject[RoomModel]) -> None:
    """So it does for silence."""
    _require_reverberation(subject.component, toys.silence())


FEATURES = (_frames, _nothing_to_extract, _extracts_purely)
ACOUSTIC_MODEL = (_batches, _no_speech, _learns, _reloads, _streams)
ROOM_MODEL = (_models_a_room, _models_silence)
