"""Choosing how to mix channels to mono.

A plain mean cancels channels in opposite phase, and combs the spectrum of spaced microphones.
So of the channels that carry the same sound only one is used. Channels that carry different
sounds, such as the two sides of a call, are added. Dead ones are left out.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# Powers and correlations survive aliasing, so a share of the samples is enough.
_SURVEY_RATE = 4000
_FRAME = 200
_DEAD_POWER = 1e-4
_SAME_WAVEFORM = 0.95
_SAME_ENVELOPE = 0.7


class _Covariance:
    """The running covariance of the rows of ``(channels, observations)`` arrays."""

    def __init__(self, channels: int) -> None:
        self._count = 0
        self._sums = np.zeros(channels)
        self._products = np.zeros((channels, channels))

    def add(self, rows: NDArray[np.float64]) -> None:
        self._count += rows.shape[1]
        self._sums += rows.sum(axis=1)
        self._products += rows @ rows.T

    def scatter(self) -> NDArray[np.float64]:
        return self._products - np.outer(self._sums, self._sums) / max(1, self._count)

    def correlation(self) -> NDArray[np.float64]:
        scatter = self.scatter()
        spread = np.sqrt(scatter.diagonal().clip(min=1e-100))
        return np.asarray(scatter / np.outer(spread, spread))


def mono_weights(
    blocks: Iterable[NDArray[np.float32]], channels: int, rate: int
) -> NDArray[np.float32]:
    """Give each channel of the ``(samples, channels)`` blocks a weight of 1, -1 or 0."""
    waveforms, envelopes = _Covariance(channels), _Covariance(channels)
    for block in blocks:
        rows = np.ascontiguousarray(block[:: max(1, rate // _SURVEY_RATE)].T, np.float64)
        waveforms.add(rows)
        frames = rows.shape[1] // _FRAME
        envelopes.add(rows[:, : frames * _FRAME].reshape(channels, frames, _FRAME).std(axis=2))

    power = waveforms.scatter().diagonal().clip(min=0)
    correlation = waveforms.correlation()
    same = (np.abs(correlation) > _SAME_WAVEFORM) | (envelopes.correlation() > _SAME_ENVELOPE)
    # Among near equals the first leads, so that a file and its enhanced copy mix alike.
    leader, *others = np.argsort(power < power.max() / 2, kind="stable")
    weights = np.zeros(channels, np.float32)
    weights[leader] = 1
    for channel in others:
        if power[channel] > _DEAD_POWER * power[leader] and not same[channel, weights != 0].any():
            weights[channel] = -1 if correlation[channel, leader] < -0.1 else 1
    return weights
