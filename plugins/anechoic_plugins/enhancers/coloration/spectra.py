"""The frames from which a coloration is estimated: speech and its short pauses, in log spectra."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from anechoic import SAMPLE_RATE, Recording, Samples
from anechoic_plugins.stft import framed, hann, rfft

SIZE = 1024
HOP = 512
FREQUENCIES = np.fft.rfftfreq(SIZE, 1 / SAMPLE_RATE)
SPEECH_BAND = (FREQUENCIES >= 100) & (FREQUENCIES <= 7000)
DECIBELS = float(20 / np.log(10))
"""Decibels in one unit of a log spectrum."""

_MAX_FRAMES = 2048  # More than these, about a minute's, no longer improve an estimate.
_WINDOW = hann(SIZE)
_BAND_EDGES = np.searchsorted(FREQUENCIES, [100, 500, 2000, 4000, 7000])
_MARGIN = round(0.5 * SAMPLE_RATE / HOP)
_ABOVE_NOISE = 3

# Against a loud frame:
_ACTIVE = 10 ** (-35 / 10)
_SURELY_ACTIVE = 0.25
_SILENT = 10 ** (-90 / 10)
_FLOOR = 10 ** (-130 / 20)


def speech_spectra(recordings: Sequence[Recording]) -> Samples:
    """Up to a minute's log spectra, spread evenly over the speech in `recordings`.

    Each recording is scaled so that its loud frames have unit energy.
    """
    # One short recording is transformed once. All else is read twice, to bound the memory.
    seconds = sum(each.length / each.rate for each in recordings)
    short = len(recordings) == 1 and seconds * SAMPLE_RATE <= _MAX_FRAMES * HOP
    kept = list(_magnitudes_of(recordings[0])) if short else []
    surveys = [_survey(kept or _magnitudes_of(each)) for each in recordings]
    stride = -(-sum(len(frames) for frames, _ in surveys) // _MAX_FRAMES)
    spectra = [np.zeros((0, len(FREQUENCIES)), np.float32)]
    skipped = 0
    for recording, (frames, loud) in zip(recordings, surveys, strict=True):
        if len(frames):
            chosen = _picked(kept or _magnitudes_of(recording), frames[skipped::stride])
            spectra += [np.log(np.maximum(part / loud**0.5, _FLOOR)) for part in chosen]
            skipped = (skipped - len(frames)) % stride
    return np.concatenate(spectra)


def smoothed(spectra: Samples, reach: int) -> Samples:
    """The mean of each bin and its `reach` neighbours on either side."""
    edges = [(0, 0)] * (spectra.ndim - 1) + [(reach + 1, reach)]
    sums = np.pad(spectra, edges, "reflect").cumsum(axis=-1)
    return np.asarray((sums[..., 2 * reach + 1 :] - sums[..., : -2 * reach - 1]) / (2 * reach + 1))


def _magnitudes_of(recording: Recording) -> Iterator[Samples]:
    """The magnitude spectra in batches, without any DC offset."""
    for frames in framed(recording.speech_blocks(), SIZE, HOP):
        centred = frames - frames.mean(axis=-1, keepdims=True)
        centred *= _WINDOW
        yield np.abs(rfft(centred))


def _survey(batches: Iterable[Samples]) -> tuple[NDArray[np.intp], float]:
    """The frames to use, and the energy of a loud one."""
    energies = [np.add.reduceat(np.square(each, dtype=float), _BAND_EDGES, 1) for each in batches]
    bands = np.concatenate([np.zeros((0, len(_BAND_EDGES))), *energies])[:, :-1]
    if not bands.any():
        return np.zeros(0, np.intp), 0
    # Unlike a quantile, this does not move when silence is added.
    amplitudes = np.sqrt(bands.sum(axis=1))
    loud = float(np.exp(2 * np.average(np.log(amplitudes + 1e-300), weights=amplitudes)))
    return _speech_frames(bands / loud), loud


def _speech_frames(bands: NDArray[np.float64]) -> NDArray[np.intp]:
    """The frames within half a second of speech: quiet ones tell much about the channel.

    Silence that is quieter than all within the speech was added later, and is left out.
    """
    energies = bands.sum(axis=1)
    sounding = energies > _SILENT
    noise = np.quantile(energies[sounding], 0.05)
    active = np.flatnonzero(energies > np.clip(_ABOVE_NOISE * noise, _ACTIVE, _SURELY_ACTIVE))
    frames = np.arange(len(energies))
    fences = np.concatenate([[-np.inf], active, [np.inf]])
    ahead = fences[np.searchsorted(fences, frames)] - frames
    behind = frames - fences[np.searchsorted(fences, frames, side="right") - 1]
    within = sounding & (ahead + behind <= 2 * _MARGIN)
    beside = sounding & (np.minimum(ahead, behind) <= _MARGIN)
    return np.flatnonzero(within | (beside & (bands > bands[within].min(axis=0) / 2).all(axis=1)))


def _picked(batches: Iterable[Samples], indices: NDArray[np.intp]) -> Iterator[Samples]:
    for batch in batches:
        yield batch[indices[(indices >= 0) & (indices < len(batch))]]
        indices = indices - len(batch)
