"""Voice memos, videos and the other formats of FFmpeg, through PyAV."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from anechoic.audio.recording import (
    Recording,
    Samples,
    block_length,
    check_limits,
    cut_off,
    peak_of,
)
from anechoic.errors import AnechoicError, import_extra

CONTAINERS = {
    ".3gp": ("3gp", "aac"),
    ".aac": ("adts", "aac"),
    ".avi": ("avi", "pcm_s16le"),
    ".m4a": ("ipod", "aac"),
    ".m4b": ("ipod", "aac"),
    ".m4v": ("mp4", "aac"),
    ".mka": ("matroska", "flac"),
    ".mkv": ("matroska", "flac"),
    ".mov": ("mov", "aac"),
    ".mp4": ("mp4", "aac"),
    ".webm": ("webm", "libopus"),
    ".wma": ("asf", "wmav2"),
}
"""By suffix, the format and the codec to write."""

# No playlists: they would make FFmpeg open other files and addresses.
_SAFE_OPTIONS = {
    "format_whitelist": "aac,amr,asf,avi,flv,matroska,mov,mp3,mpeg,mpegts,nistsphere,ogg,wv",
    "protocol_whitelist": "file",
}
_MP4_FAMILY = {"3gp", "ipod", "mov", "mp4"}
_BITS_PER_SAMPLE = 2
_CUT_OFF_SECONDS = 0.25


def _av() -> Any:
    return import_extra("av", extra="video")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    av = _av()
    try:
        with av.open(f"file:{path}", container_options=_SAFE_OPTIONS) as container:
            yield container
    except av.FFmpegError as error:
        raise AnechoicError(f"{path}: is not audio, or is damaged or cut off") from error


def _printable(tag: str) -> str:
    """PyAV keeps bytes that are not UTF-8 as surrogates, which libsndfile cannot be given."""
    return tag.encode(errors="replace").decode()


class ContainerRecording(Recording):
    """The first sound track of a file that FFmpeg reads."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, str(path)
        with _opened(path) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise AnechoicError(f"{path}: has no sound track that can be decoded")
            stream = container.streams.audio[0]
            decoder = stream.codec_context
            self.rate, self.channels = decoder.rate, decoder.channels
            self.codec: str = decoder.name
            self.start_time = (stream.start_time or 0) * stream.time_base
            self.tags = {key: _printable(value) for key, value in container.metadata.items()}
            self._count(container, stream)

    def _count(self, container: Any, stream: Any) -> None:
        """Decode once: few of these formats state their length to the sample."""
        claimed = (container.duration or 0) / 1e6
        self.length = round(claimed * self.rate)
        check_limits(self)
        self.length, reached = 0, 0.0
        for packet in container.demux():
            if packet.pts is not None:
                reached = max(reached, (packet.pts + (packet.duration or 0)) * packet.time_base)
            if packet.stream is stream:
                for frame in packet.decode():
                    if (frame.rate, frame.layout.nb_channels) != (self.rate, self.channels):
                        raise AnechoicError(f"{self.name}: changes its rate or channels midway")
                    self.length += frame.samples
                check_limits(self)
        demuxer = container.format.name.split(",")[0]
        if demuxer in ("mov", "matroska") and reached < claimed - _CUT_OFF_SECONDS:
            raise cut_off(self.name)
        if demuxer == "mov" and stream.duration:  # The last packet is padded.
            self.length = min(self.length, round(stream.duration * stream.time_base * self.rate))

    def blocks(self) -> Iterator[Samples]:
        remaining = self.length
        for frame in self._frames():
            block = frame.to_ndarray().reshape(-1, self.channels)[:remaining]
            peak_of(block, self.name)
            remaining -= len(block)
            if len(block):
                yield block

    def _frames(self) -> Iterator[Any]:
        to_floats = _av().AudioResampler("flt", frame_size=block_length(self.channels))
        with _opened(self.path) as container:
            for frame in container.decode(audio=0):
                frame.pts = None  # Timestamps may have gaps; the samples are taken as they come.
                yield from to_floats.resample(frame)
            yield from to_floats.resample(None)


def write_container(partial: Path, suffix: str, like: Recording, blocks: Iterable[Samples]) -> None:
    """Write `blocks` to `partial` in the format of `suffix`, or raise `OSError`.

    If `like` has the same suffix, its pictures and further sound tracks are copied.
    """
    av = _av()
    muxer, codec = CONTAINERS[suffix]
    source = like if isinstance(like, ContainerRecording) else None
    if source and source.path.suffix.lower() != suffix:
        source = None
    if source and source.codec == "alac":
        codec = source.codec
    start = round(source.start_time * like.rate) if source else 0
    if like.length == 0:
        raise OSError("there are no samples")
    if (rates := av.Codec(codec, "w").audio_rates) and like.rate not in rates:
        raise OSError(f"{codec} takes {', '.join(map(str, sorted(rates)))} Hz, not {like.rate}")
    # Without this, MP4 rounds the length to milliseconds.
    options = {"movie_timescale": str(like.rate)} if muxer in _MP4_FAMILY else {}
    try:
        with av.open(f"file:{partial}", "w", muxer, container_options=options) as output:
            output.metadata.update(like.tags)
            layout = av.AudioLayout(f"{like.channels}c")
            stream = output.add_stream(codec, rate=like.rate, layout=layout.name)
            bit_rate = _BITS_PER_SAMPLE * min(like.rate, 48_000) * like.channels
            stream.codec_context.bit_rate = bit_rate
            copies = _add_other_streams(source, output) if source else {}
            output.start_encoding()
            sound = _encoded(stream, blocks, start)
            for packet in heapq.merge(sound, _copied(source, copies), key=_time_of):
                output.mux(packet)
    except (av.FFmpegError, ValueError) as error:
        raise OSError(f"{codec} at {like.rate} Hz, {like.channels} channels: {error}") from None


def _add_other_streams(source: ContainerRecording, output: Any) -> dict[int, Any]:
    with _opened(source.path) as container:
        others = [*container.streams.video, *container.streams.audio[1:]]
        cover = _av().stream.Disposition.attached_pic
        return {
            stream.index: output.add_stream_from_template(stream, opaque=True)
            for stream in others
            if cover not in stream.disposition
        }


def _copied(source: ContainerRecording | None, copies: dict[int, Any]) -> Iterator[Any]:
    if source and copies:
        with _opened(source.path) as container:
            for packet in container.demux():
                if packet.size and packet.stream.index in copies:
                    packet.stream = copies[packet.stream.index]
                    yield packet


def _encoded(stream: Any, blocks: Iterable[Samples], position: int) -> Iterator[Any]:
    rate, layout = stream.codec_context.rate, stream.codec_context.layout.name
    for block in blocks:
        interleaved = np.ascontiguousarray(block).reshape(1, -1)
        frame = _av().AudioFrame.from_ndarray(interleaved, "flt", layout)
        frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
        position += len(block)
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _time_of(packet: Any) -> float:
    return float((packet.dts or 0) * packet.time_base)
