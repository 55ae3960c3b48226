"""Weighted prediction error (WPE): subtract from each bin what its own past predicts."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from anechoic import Correction, Enhancer, Floats, Parameters, Recording
from anechoic_plugins.enhancers.dereverberation.stretches import (
    NO_SPEECH,
    Dereverberation,
    decay_of,
)
from anechoic_plugins.enhancers.stft import Spectra

# With fewer frames than this for each coefficient, the filter predicts the speech itself.
_FRAMES_PER_COEFFICIENT = 4
_LOADING = 1e-4


class Wpe(Enhancer):
    """WPE by nara_wpe, on 32 ms frames 8 ms apart. Each channel is predicted from all of them."""

    name = "wpe"

    taps: int = Field(default=40, ge=1, le=200)
    """The length of the prediction filter in frames. Very short recordings get fewer."""
    delay: int = Field(default=3, ge=1, le=50)
    """The frames that the prediction skips, so that the direct sound stays."""
    iterations: int = Field(default=3, ge=1, le=20)
    """How often the speech's power and the filter are estimated in turn."""

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        decay = decay_of(recordings)
        if decay is None:
            return NO_SPEECH
        return Dereverberation(decay, self._process, self.taps + self.delay)

    def _process(self, frames: Spectra, rate: int) -> Spectra:
        from nara_wpe.wpe import wpe_v6

        processed = frames.copy()
        if taps := _affordable(self.taps, frames):
            for index in range(frames.shape[2]):
                observed = np.ascontiguousarray(frames[:, :, index].T, complex)
                processed[:, :, index] = wpe_v6(observed, taps, self.delay, self.iterations).T
        return processed


def guided_wpe(frames: Spectra, power: Floats, *, taps: int, delay: int) -> Spectra:
    """One round of WPE, given the positive ``(frames, bins)`` `power` of the speech to keep."""
    count, channels, bins = frames.shape
    taps = _affordable(taps, frames)
    size = taps * channels
    padded = np.zeros((bins, channels, delay + taps - 1 + count), np.complex64)
    padded[..., -count:] = frames.T
    pasts = sliding_window_view(padded, count, axis=2)[:, :, :taps].swapaxes(1, 2)
    scales = np.ascontiguousarray(power.T) ** np.float32(-0.5)
    rows = np.empty((taps + 1, channels, count), np.complex64)
    processed = frames.T.copy()
    for index in range(bins if taps else 0):
        np.multiply(pasts[index], scales[index], out=rows[:taps])
        np.multiply(processed[index], scales[index], out=rows[taps])
        weighted = rows.reshape(-1, count)
        moments = weighted[:size] @ weighted.conj().T
        covariance, cross = moments[:, :size], moments[:, size:]
        loading = _LOADING * covariance.trace().real / size + 1e-20
        filters = np.linalg.solve(covariance + loading * np.eye(size), cross)
        processed[index] -= filters.conj().T.astype(np.complex64) @ weighted[:size] / scales[index]
    return processed.T


def _affordable(taps: int, frames: Spectra) -> int:
    count, channels, _ = frames.shape
    return int(min(taps, count // (_FRAMES_PER_COEFFICIENT * channels)))
