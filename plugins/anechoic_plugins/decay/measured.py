"""A room's decay, and its measurement from an impulse response."""

from dataclasses import dataclass

import numpy as np

from anechoic import FRAME_RATE, SAMPLE_RATE, Floats, Samples
from anechoic_plugins.stft import rfft

REGIONS_HZ = (250.0, 700.0, 2000.0, 5600.0)
"""The centres of the frequency regions, an octave and a half apart."""

_SHORTEST_T60 = 0.1
_WEAKEST_DB = -30.0
_DRY_LATE_DB = -20
_PIECE = SAMPLE_RATE // FRAME_RATE
_EARLY_PIECES = 5
_FITTED_DB = (-5, -25)
_OCTAVES = np.log2(np.fft.rfftfreq(2 * _PIECE, 1 / SAMPLE_RATE).clip(min=1))
# Each bin's share in the whole band, and then in each region.
_SHARES = np.array(
    [np.ones_like(_OCTAVES)]
    + [np.interp(_OCTAVES, np.log2(REGIONS_HZ), region) for region in np.eye(len(REGIONS_HZ))]
).T


@dataclass(frozen=True, eq=False)
class Decay:
    """How long and how strong the reverberation is. Times count from the direct sound."""

    t60: float
    """The seconds in which it falls by 60 dB."""
    tail_db: float
    """The energy that arrives after 10 ms, against that which arrives before."""
    late_db: float
    """The same for 50 ms: the negative of the clarity C50."""
    region_t60: Floats
    region_tail_db: Floats
    """With `region_t60`, the values around each of `REGIONS_HZ`."""

    @property
    def dry(self) -> bool:
        """Whether the late reverberation is too weak to matter. `t60` then means little."""
        return self.late_db < _DRY_LATE_DB


def measure_decay(response: Samples) -> Decay:
    """Measure an impulse response at `SAMPLE_RATE` that starts at its direct path.

    T60 is fitted to the first 25 dB of the tail's Schroeder curve, less the first 5.
    """
    count = max(-(-len(response) // _PIECE), _EARLY_PIECES + 1)
    pieces = np.pad(response, (0, count * _PIECE - len(response))).reshape(count, _PIECE)
    energies = np.abs(rfft(pieces, 2 * _PIECE)) ** 2 @ _SHARES
    remaining = 10 * np.log10(energies[::-1].cumsum(axis=0)[::-1] + 1e-20 * energies.sum())
    t60 = np.array([_fitted_t60(curve[1:] - curve[1]) for curve in remaining.T], np.float32)
    tail_db, late_db = (
        np.maximum(remaining[split] - 10 * np.log10(energies[:split].sum(axis=0)), _WEAKEST_DB)
        for split in (1, _EARLY_PIECES)
    )
    return Decay(
        float(t60[0]), float(tail_db[0]), float(late_db[0]), t60[1:], tail_db[1:].astype(np.float32)
    )


def _fitted_t60(curve_db: Floats) -> float:
    pieces = np.flatnonzero((curve_db <= _FITTED_DB[0]) & (curve_db >= _FITTED_DB[1]))
    if len(pieces) < 2:
        return _SHORTEST_T60
    times = (pieces - pieces.mean()) / FRAME_RATE
    slope = times @ (curve_db[pieces] - curve_db[pieces[0]]) / (times @ times)
    return max(float(-60 / min(slope, -1)), _SHORTEST_T60)
