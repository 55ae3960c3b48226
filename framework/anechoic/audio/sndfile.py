"""WAV, FLAC, Ogg, MP3 and the other formats of libsndfile."""

import copy
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import soundfile

from anechoic.audio.headers import is_cut_off, mp3_surplus, ogg_is_joined
from anechoic.audio.recording import (
    Recording,
    Samples,
    block_length,
    check_limits,
    cut_off,
    peak_of,
)
from anechoic.errors import AnechoicError

FORMATS = {
    ".aif": "AIFF",
    ".aifc": "AIFF",
    ".aiff": "AIFF",
    ".au": "AU",
    ".caf": "CAF",
    ".flac": "FLAC",
    ".mp3": "MP3",
    ".nist": "NIST",
    ".oga": "OGG",
    ".ogg": "OGG",
    ".opus": "OGG",
    ".rf64": "RF64",
    ".sph": "NIST",
    ".w64": "W64",
    ".wav": "WAV",
}

_SYSTEM_ERROR = 2
_UNKNOWN_LENGTH = 2**63 - 1
_SAMPLE_BYTES = {"PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8}
_LOSSY = {"MPEG_LAYER_III", "OPUS", "VORBIS"}
_TAGS = {
    "album",
    "artist",
    "comment",
    "copyright",
    "date",
    "genre",
    "license",
    "software",
    "title",
    "tracknumber",
}
_WAVS = ("WAV", "WAVEX")
_HEADER_BYTES = 1 << 14
_MP3_SLACK_BYTES = 512  # Room for tags at the end.
_ENCODER_BLOCK = 1 << 15  # Vorbis encodes on the stack, and overflows it on a long block.


class UnknownFormatError(AnechoicError):
    """libsndfile cannot read this file, but another library may."""


class _Sequential(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Stop soundfile from seeking after each read, which leaves seams in Opus and MP3."""
        return False


def _native(path: Path) -> str | bytes:
    """The form in which soundfile accepts any name, even one that is not valid Unicode."""
    return str(path) if os.name == "nt" else os.fsencode(path)


class SndfileRecording(Recording):
    """A file that libsndfile reads."""

    def __init__(self, path: Path) -> None:
        self.path, self.name, self._start = path, str(path), 0
        surplus = mp3_surplus(path)
        if surplus and surplus < -_MP3_SLACK_BYTES:
            raise cut_off(self.name)
        if surplus and surplus > _MP3_SLACK_BYTES:
            raise UnknownFormatError(f"{path}: is an MP3 file that goes on past its stated end.")
        try:
            file = _Sequential(_native(path))
        except soundfile.LibsndfileError as error:
            raise UnknownFormatError(
                f"{path}: is not readable audio: {error.error_string}"
            ) from None
        except TypeError:  # How soundfile refuses a name that ends in .raw.
            raise AnechoicError(f"{path}: raw audio has no header; convert it to WAV") from None
        with file:
            self.rate, self.channels, self.length = file.samplerate, file.channels, file.frames
            self.format: str = file.format
            self.subtype: str = file.subtype
            self.tags = {key: value for key, value in file.copy_metadata().items() if value}
            if is_cut_off(path, self.format, self.length, file.extra_info):
                raise cut_off(self.name)
        if self.format == "OGG" and ogg_is_joined(path):
            raise UnknownFormatError(f"{path}: is an Ogg file of several streams.")
        if self.format in _WAVS and not self.length and path.stat().st_size > _HEADER_BYTES:
            raise AnechoicError(f"{path}: is unfinished: its header counts no samples")
        if self.length == _UNKNOWN_LENGTH or (self.format == "MP3" and surplus is None):
            self._count()
        check_limits(self)

    @property
    def seeks_exactly(self) -> bool:
        """Whether `part` gives the samples that reading from the start gives."""
        return self.subtype.startswith(("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW"))

    def part(self, start: int, stop: int) -> Self:
        """The samples from `start` to `stop`, as a recording of their own."""
        part = copy.copy(self)
        part._start, part.length = start, stop - start
        return part

    def blocks(self) -> Iterator[Samples]:
        remaining = self.length
        with self._decoding(), _Sequential(_native(self.path)) as file:
            if self._start:
                file.seek(self._start)
            while remaining:
                wanted = min(remaining, block_length(self.channels))
                block = file.read(wanted, "float32", always_2d=True)
                if len(block) < wanted:
                    raise cut_off(self.name)
                peak_of(block, self.name)
                remaining -= wanted
                yield block

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except soundfile.LibsndfileError as error:
            raise AnechoicError(f"{self.name}: is damaged or cut off: {_cause(error)}") from None

    def _count(self) -> None:
        self.length = 0
        with self._decoding(), self.path.open("rb") as raw, _Sequential(raw) as file:
            step = block_length(self.channels)
            while found := len(file.read(min(step, file.frames - self.length), "float32")):
                self.length += found
                check_limits(self)
            # libsndfile stops at its estimate, which a variable bit rate can make far too short.
            unread = self.path.stat().st_size - raw.tell()
            if self.length == file.frames and unread > _MP3_SLACK_BYTES:
                raise UnknownFormatError(f"{self.name}: is an MP3 file that states no length.")


def write_sndfile(partial: Path, suffix: str, like: Recording, blocks: Iterable[Samples]) -> None:
    """Write `blocks` to `partial` in the format of `suffix`, or raise `OSError`."""
    major, subtype = encoding(suffix, like)
    quality = {"compression_level": 0.2} if subtype in _LOSSY else {}
    layout = like.rate, like.channels, subtype
    written = 0
    try:
        with _Sequential(_native(partial), "w", *layout, format=major, **quality) as file:
            for key in like.tags.keys() & _TAGS:
                with suppress(soundfile.LibsndfileError):  # The format has no place for it.
                    setattr(file, key, like.tags[key])
            for block in blocks:
                for start in range(0, len(block), _ENCODER_BLOCK):
                    file.write(block[start : start + _ENCODER_BLOCK])
                written += len(block)
        # The encoders of FLAC, Ogg and MP3 can lose their last bytes to a full disk silently.
        result = SndfileRecording(partial)
        ending = result.part(max(0, written - 1), written) if result.seeks_exactly else result
        complete = result.length == written and sum(map(len, ending.blocks())) == ending.length
    except soundfile.LibsndfileError as error:
        if error.code != _SYSTEM_ERROR:
            raise OSError(
                f"{major} at {like.rate} Hz, {like.channels} channels: {_cause(error)}"
            ) from None
        complete = False
    except (AssertionError, AnechoicError):  # soundfile asserts that a write was whole.
        complete = False
    if not complete:
        raise OSError(
            "the disk is full or read-only" if written or like.length else "there are no samples"
        )


def _cause(error: soundfile.LibsndfileError) -> str:
    return str(error.error_string).removeprefix("Error : ")


def encoding(suffix: str, like: Recording) -> tuple[str, str]:
    """The format and sample type for this suffix that are nearest to those of `like`."""
    major, subtype = FORMATS[suffix], "PCM_16"
    if isinstance(like, SndfileRecording):
        subtype = like.subtype
        if like.path.suffix.lower() == suffix:
            major = like.format
    if suffix == ".opus" or (major, subtype) == ("OGG", "OPUS"):
        return "OGG", "OPUS"
    if major in ("OGG", "MP3"):
        return major, soundfile.default_subtype(major)
    # Block codecs such as ADPCM would pad the audio to whole blocks.
    if not subtype.startswith(("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW", "ALAC")):
        subtype = "PCM_16"
    if not soundfile.check_format(major, subtype):
        subtype = "PCM_24" if subtype in _SAMPLE_BYTES else "PCM_16"
    size = like.length * like.channels * _SAMPLE_BYTES.get(subtype, 2)
    return "RF64" if major in _WAVS and size > 2**32 - _HEADER_BYTES else major, subtype
