"""Enhancing one recording."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anechoic.audio import SAMPLE_RATE, Audio, Recording, Samples, open_audio, write_audio
from anechoic.audio.writing import LOWERED_PEAK, audio_suffix
from anechoic.contracts.enhancement import Unchanged
from anechoic.enhancement.meter import SpectrumMeter
from anechoic.enhancement.methods import Method, analyse, trained
from anechoic.enhancement.outcome import Enhanced
from anechoic.errors import AnechoicError
from anechoic.files import atomically

Progress = Callable[[str, float], None]
"""Takes the name of a pass through the audio, and the share of it that is done."""


def enhance(
    audio: Audio,
    output: Path | str | None = None,
    *,
    method: Method = "auto",
    rate: int = SAMPLE_RATE,
    clean: Audio | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Enhanced:
    """Undo what a room or a microphone did to one recording.

    Parameters
    ----------
    audio
        A file, or an array of floats or integers: ``(samples,)`` or ``(samples, channels)``.
    output
        The file to write, block by block. Without it, the result holds the samples.
    method
        An enhancer or its name, or a trained one, such as `fit_filter` gives, or its file.
    rate
        The sample rate of an array.
    clean
        The same speech unspoilt, for an oracle.
    overwrite
        Whether `output` may exist already. It may never be an input.
    """
    if isinstance(output, int):  # In this place, `recognize` takes the rate.
        raise AnechoicError(f"the second argument is the file to write: write rate={output}")
    source = open_audio(audio, rate)
    twins = [] if clean is None else [open_audio(clean, rate)]
    inputs = [Path(each) for each in (audio, clean) if isinstance(each, str | Path)]
    path = None if output is None else Path(output)
    if path:
        check_output(path, inputs, overwrite=overwrite)
        audio_suffix(path)  # Refused before the work, and not after it.

    recording = _Watched(source, progress or (lambda stage, share: None))
    correction = analyse(trained(method), [recording], twins)
    recording.stage = "enhancing"
    unchanged, meter = isinstance(correction, Unchanged), SpectrumMeter(source.rate)
    blocks = recording.blocks() if unchanged else meter.passing(correction.apply(recording))

    samples, gain = None, 1.0
    if path is None:
        samples, gain = _gathered(blocks, recording)
    elif unchanged and _has_suffix(audio, path.suffix):
        recording.spectrum()  # Damage shows only once all has been read.
        _copy(inputs[0], path)
    else:
        gain = write_audio(path, blocks, like=source)

    findings = dict(correction.findings)
    if gain < 1:
        findings["lowered, so as not to clip"] = f"{-20 * np.log10(gain):.1f} dB"
    before = recording.spectrum()
    after = (before if unchanged else meter.levels()) + 20 * np.log10(gain)
    return Enhanced(samples, source.rate, path, findings, correction.coloration, before, after)


def check_output(path: Path, inputs: Iterable[Path], *, overwrite: bool) -> None:
    """Refuse to write over an input, or unasked over anything else."""
    if not path.exists():
        return
    if any(each.exists() and path.samefile(each) for each in inputs):
        raise AnechoicError(f"{path}: is an input, and an input is never overwritten")
    if not path.is_file():
        raise AnechoicError(f"{path}: is a {'folder' if path.is_dir() else 'pipe or device'}")
    if not overwrite:
        raise AnechoicError(f"{path}: exists already; --overwrite replaces it")


class _Watched(Recording):
    """Reports each pass through a recording, and measures its spectrum on the way."""

    def __init__(self, source: Recording, progress: Progress) -> None:
        self._source, self._progress = source, progress
        self.rate, self.channels, self.length = source.rate, source.channels, source.length
        self.name, self.tags = source.name, source.tags
        self.stage = "analysing"
        self._meter: SpectrumMeter | None = None  # That of the first pass to reach the end.

    def blocks(self) -> Iterator[Samples]:
        meter, done = SpectrumMeter(self.rate), 0
        for block in self._source.blocks():
            if self._meter is None:
                meter.add(block)
            done += len(block)
            self._progress(self.stage, done / self.length)
            yield block
        self._meter = self._meter or meter

    def spectrum(self) -> NDArray[np.float64]:
        """The long-term spectrum. If no pass has reached the end yet, it takes one."""
        while self._meter is None:
            deque(self.blocks(), maxlen=0)
        return self._meter.levels()


def _gathered(blocks: Iterable[Samples], like: Recording) -> tuple[Samples, float]:
    """The samples, lowered if they rose above the full scale that `like` keeps to; and the gain."""
    samples = np.concatenate([np.zeros((0, like.channels), np.float32), *blocks], dtype=np.float32)
    if not np.isfinite(peak := float(np.abs(samples).max(initial=0))):
        raise AnechoicError(f"{like.name}: the enhancer gave samples that are NaN or infinite")
    gain = 1.0
    if peak > 1 and all(np.abs(block).max() <= 1 for block in like.blocks()):
        gain = LOWERED_PEAK / peak
        samples *= gain
    return samples[:, 0] if like.channels == 1 else samples, gain


def _has_suffix(audio: Audio, suffix: str) -> bool:
    return isinstance(audio, str | Path) and Path(audio).suffix.lower() == suffix.lower()


def _copy(source: Path, path: Path) -> None:
    """Copy a file, as encoding it again could lose quality."""
    try:
        with atomically(path) as partial:
            shutil.copyfile(source, partial)
    except OSError as error:
        raise AnechoicError(f"{path}: cannot be written: {error.strerror or error}") from None
