"""The public functions."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import ThreadpoolController

from anechoic.audio import SAMPLE_RATE, Audio, audio_files, open_audio
from anechoic.batch import for_each_file
from anechoic.contracts.recognition import Word
from anechoic.errors import AnechoicError
from anechoic.recognition.choice import Choice
from anechoic.recognition.windows import words_in
from anechoic.registry import registry

_thread_pools = functools.cache(ThreadpoolController)


@dataclass(frozen=True)
class Transcript:
    """The words of one recording."""

    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        """The words, with spaces between them."""
        return " ".join(word.text for word in self.words)

    def __str__(self) -> str:
        return self.text


def recognize(
    audio: Audio,
    rate: int = SAMPLE_RATE,
    *,
    model: Path | str | None = None,
    rir: Sequence[Path | str] | Path | str = (),
    t60: float | None = None,
    solver: str | None = None,
) -> Transcript:
    """Find the words in a recording of any length.

    Parameters
    ----------
    audio, rate
        A file, or ``(samples,)`` or ``(samples, channels)`` with their sample rate in Hz.
    model
        The name of an acoustic model that comes trained, or a model file that a recipe saved.
        The default knows the English digits, and needs to know nothing of the room.
    rir, t60, solver
        Files of the room's impulse responses, or its reverberation time in seconds; and a
        solver's name. They are options of REMOS, and without `model` select the bundled one.
    """
    return _transcribe(audio, Choice.of(model, rir, t60, solver), rate)


def recognize_files(
    paths: Iterable[Path | str] | Path | str,
    *,
    model: Path | str | None = None,
    rir: Sequence[Path | str] | Path | str = (),
    t60: float | None = None,
    solver: str | None = None,
    jobs: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[tuple[Path, Transcript | AnechoicError]]:
    """Yield each file in order with its words, or else with the error that names its fault.

    A folder among `paths` stands for the audio files in and below it. Up to `jobs` processes
    share the work, by default one for each core, unless a plugin is only registered.
    `progress` gets the share that is done. The other options are those of `recognize`.
    """
    choice = Choice.of(model, rir, t60, solver)
    choice.recognizer()  # A wrong option is one error, and not one for each file.
    files = list(_files([paths] if isinstance(paths, Path | str) else paths))
    job = functools.partial(_transcribe, choice=choice)
    if len(files) == 1:
        job = functools.partial(job, progress=progress)
    outcomes = for_each_file(job, files, jobs=jobs if registry().is_all_installed else 1)
    for count, (file, outcome) in enumerate(zip(files, outcomes, strict=True), start=1):
        progress(count / len(files))
        yield file, outcome


def _files(paths: Iterable[Path | str]) -> Iterator[Path]:
    for path in map(Path, paths):
        # A folder without audio stays, to fail in its turn like a bad file.
        yield from (path.is_dir() and audio_files(path)) or [path]


def _transcribe(
    audio: Audio,
    choice: Choice,
    rate: int = SAMPLE_RATE,
    progress: Callable[[float], None] = lambda share: None,
) -> Transcript:
    if isinstance(audio, Path) and audio.is_dir() and not audio_files(audio):
        raise AnechoicError(f"{audio}: holds no audio files")
    recording, recognizer = open_audio(audio, rate), choice.recognizer()
    duration = recording.length / recording.rate
    words = words_in(recording.speech_blocks(), recognizer, lambda done: progress(done / duration))
    # The matrices are small: more threads would only burn processor time.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return Transcript(tuple(words))
