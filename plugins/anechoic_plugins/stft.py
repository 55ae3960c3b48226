"""Short-time Fourier transforms and long filters over streams of blocks, at any sample rate.

No result depends on where the blocks are cut, and memory does not grow with their number.
Audio blocks are ``(samples, channels)``; spectra are ``(frames, channels, bins)``.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Self, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from anechoic import SAMPLE_RATE, Floats, Samples

Spectra = NDArray[np.complex64]
Value = TypeVar("Value", bound=np.generic)

_FRAMES_AT_ONCE = 256  # Whatever takes the samples next makes its own copies of each block.


def framed(blocks: Iterable[Samples], size: int, hop: int) -> Iterator[Samples]:
    """Yield views of the whole frames in `blocks`, with a frame's samples on a new last axis."""
    rest = None
    for block in blocks:
        rest = block if rest is None else np.concatenate([rest, block])
        if len(rest) >= size:
            frames = sliding_window_view(rest, size, axis=0)[::hop]
            yield frames
            rest = rest[len(frames) * hop :]


def in_context(
    batches: Iterable[NDArray[Value]], *, step: int, margin: int
) -> Iterator[tuple[NDArray[Value], slice]]:
    """Cut a stream of frames into stretches of `step`, each amid `margin` frames on either side.

    Yields the frames and the stretch's place among them. The last stretch takes what is left.
    """
    held: list[NDArray[Value]] = []
    start = 0
    for batch in batches:
        held.append(batch)
        while sum(map(len, held)) > start + step + margin:
            held = [np.concatenate(held)]
            yield held[0][: start + step + margin], slice(start, start + step)
            dropped = max(start + step - margin, 0)
            # A view of what is left would keep the whole stretch in memory beside the next.
            held, start = [held[0][dropped:].copy()], start + step - dropped
    if sum(map(len, held)) > start:
        held = [np.concatenate(held)]
        yield held[0], slice(start, len(held[0]))


def hann(size: int) -> Samples:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def rfft(frames: Samples, size: int | None = None) -> Spectra:
    """The real FFT of the last axis, divided by the square root of its size."""
    # Without a norm, NumPy converts single precision to double and back, at several times the cost.
    return np.asarray(np.fft.rfft(frames, size, norm="ortho"), np.complex64)


def _irfft(spectra: Spectra, size: int) -> Samples:
    return np.asarray(np.fft.irfft(spectra, size, norm="ortho"), np.float32)


@dataclass(frozen=True)
class Stft:
    """A transform whose inverse gives the signal back. `hop` divides `size` at least twice."""

    size: int
    hop: int

    def at(self, rate: int) -> Self:
        """For sizes given at `SAMPLE_RATE`: the transform with the same durations at `rate`."""
        hop = max(1, round(self.hop * rate / SAMPLE_RATE))
        return type(self)(hop * (self.size // self.hop), hop)

    def frequencies(self, rate: int) -> Floats:
        """The centre of each bin, in Hz."""
        return np.fft.rfftfreq(self.size, 1 / rate)

    def forward(self, blocks: Iterable[Samples]) -> Iterator[Spectra]:
        """Yield Hann-windowed spectra. Frame t ends at sample ``(t + 1) * hop``."""
        window = hann(self.size)
        padded = _padded(blocks, self.size - self.hop, self.size - 1)
        for frames in framed(padded, self.size, self.hop):
            # In the order of the blocks, channels would be interleaved, and slow all that follows.
            yield rfft(np.multiply(frames, window, order="C"))

    def inverse(self, spectra: Iterable[Spectra], length: int) -> Iterator[Samples]:
        """Yield the `length` samples whose transform is nearest to `spectra`."""
        window = hann(self.size)
        window /= np.tile((window**2).reshape(-1, self.hop).sum(axis=0), self.size // self.hop)
        pieces = chain.from_iterable(map(_in_pieces, spectra))
        frames = (_irfft(piece, self.size) * window for piece in pieces)
        return _cut(_overlap_added(frames, self.hop), self.size - self.hop, length)


def convolved(
    blocks: Iterable[Samples], taps: Samples, *, delay: int, length: int
) -> Iterator[Samples]:
    """Yield `length` samples of each channel filtered by `taps`, less the filter's `delay`."""
    size = 1 << (4 * len(taps) - 1).bit_length()
    overlap = len(taps) - 1
    response = rfft(taps, size) * np.float32(size**0.5)
    pieces = (
        _irfft(rfft(np.ascontiguousarray(frames)) * response, size)[..., overlap:]
        for frames in framed(_padded(blocks, overlap, size - overlap + delay), size, size - overlap)
    )
    return _cut(map(_joined, pieces), delay, length)


def _padded(blocks: Iterable[Samples], before: int, after: int) -> Iterator[Samples]:
    """The blocks between zeros, which join the first and last so that a short clip is one block."""
    held = None
    for block in blocks:
        if held is None:
            held = np.pad(block, [(before, 0), (0, 0)])
        else:
            yield held
            held = block
    if held is not None:
        yield np.pad(held, [(0, after), (0, 0)])


def _in_pieces(batch: Spectra) -> Iterator[Spectra]:
    """Copies, so that no piece keeps a large batch alive."""
    for start in range(0, len(batch), _FRAMES_AT_ONCE):
        yield batch[start : start + _FRAMES_AT_ONCE].copy()


def _overlap_added(batches: Iterable[Samples], hop: int) -> Iterator[Samples]:
    unfinished: Samples | float = 0.0
    for frames in batches:
        count, channels, size = frames.shape
        parts = size // hop
        total = np.zeros((count + parts - 1, channels, hop), np.float32)
        total[: parts - 1] = unfinished
        for part in range(parts):
            total[part : part + count] += frames[..., part * hop : (part + 1) * hop]
        unfinished = total[count:]
        yield _joined(total[:count])


def _joined(pieces: Samples) -> Samples:
    return pieces.transpose(0, 2, 1).reshape(-1, pieces.shape[1])


def _cut(blocks: Iterable[Samples], start: int, length: int) -> Iterator[Samples]:
    for block in blocks:
        kept = block[start:][:length]
        start = max(start - len(block), 0)
        length -= len(kept)
        if len(kept):
            yield kept
