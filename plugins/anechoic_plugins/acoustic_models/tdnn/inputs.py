"""What the network sees of a signal, in training and in recognition alike."""

import numpy as np

from anechoic import FRAME_RATE, BandEnergies, Features, Floats, Samples
from anechoic_plugins.compiled import kernel
from anechoic_plugins.features.mel import HOP

MARGIN = 4
"""Frames of silence put before and after each signal, so that tight trimming does no harm."""

_MEMORY = np.exp(-1 / (1.5 * FRAME_RATE))
_HALF_ACTIVE = 0.01  # A frame 20 dB below the loud ones around it counts half.
_FLOOR = np.float32(1e-3)
_TYPICAL_SPREAD = np.float32(2.5)


def network_inputs(features: Features, samples: Samples) -> Floats:
    """The frames of `samples` and its margins."""
    padded = np.zeros(len(samples) + 2 * MARGIN * HOP, np.float32)
    # An offset would become a step at each margin.
    np.subtract(samples, samples.mean(), out=padded[MARGIN * HOP : -MARGIN * HOP])
    frames = features.extract(padded)
    if isinstance(features, BandEnergies):
        frames = _without_colour(frames)
    return frames / _TYPICAL_SPREAD


def _without_colour(logs: Floats) -> Floats:
    """Set each band against its mean in the speech nearby, so that speakers may take turns."""
    loudness = np.exp(logs).sum(axis=1, keepdims=True)
    loud = _local_mean(loudness, loudness)
    activity = 1 / (1 + np.square(_HALF_ACTIVE * loud / loudness))
    relative: Floats = np.log(np.exp(logs - _local_mean(logs, activity)) + _FLOOR)
    return relative


@kernel
def _local_mean(values: Floats, weights: Floats) -> Floats:
    """The mean of each column around each row, by ``(rows, 1)`` weights that fade with distance."""
    rows, columns = values.shape
    means = np.zeros((rows, columns), np.float32)
    totals = np.zeros(rows)
    for backward in range(2):
        sums, total = np.zeros(columns), 0.0
        for step in range(rows):
            row = rows - 1 - step if backward else step
            total = _MEMORY * total + weights[row, 0]
            totals[row] += total
            for column in range(columns):
                sums[column] = _MEMORY * sums[column] + weights[row, 0] * values[row, column]
                means[row, column] += sums[column]
    for row in range(rows):
        for column in range(columns):
            means[row, column] /= totals[row]
    return means
