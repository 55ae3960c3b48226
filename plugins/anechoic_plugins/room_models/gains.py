"""From the energy that a room passes at each delay to its reverberation model."""

import numpy as np

from anechoic import FRAME_RATE, Floats, Reverberation

DELAYS = FRAME_RATE
"""A second of every response is kept."""

# The error of the tail's prediction comes from interference within a band, not from the room.
_CORRECTION_MEAN, _CORRECTION_VAR = 0.1, 0.35
_TINY = 1e-12


def from_gains(gains: Floats, *, doubt: float) -> Reverberation:
    """The model of power gains of the shape ``(responses, delays, bands)``.

    `doubt` is added to the variance that the direct gains show between the responses.
    """
    # The features drop the level of a recording, so a response's level must go the same way.
    totals = gains.sum(axis=1, keepdims=True)
    totals += 1e-4 * totals.mean(axis=2, keepdims=True)
    gains = gains / np.exp(np.log(totals).mean(axis=2, keepdims=True))
    # Frames overlap, so what arrives one frame shift late still falls mostly into the same frame.
    direct = np.log(gains[:, :2].sum(axis=1) + _TINY)
    tail = gains[:, 1:].mean(axis=0, dtype=np.float32)
    tail[0] = 0
    return Reverberation(
        direct_mean=direct.mean(axis=0, dtype=np.float32),
        direct_var=direct.var(axis=0, dtype=np.float32) + np.float32(doubt),
        tail=tail,
        correction_mean=np.full(tail.shape[1], _CORRECTION_MEAN, np.float32),
        correction_var=np.full(tail.shape[1], _CORRECTION_VAR, np.float32),
    )
