"""Weighted prediction error (WPE): subtract from each bin what its own past predicts."""

import numpy as np
from pydantic import Field

from anechoic import Parameters
from anechoic_plugins.decay import Decay
from anechoic_plugins.stft import Spectra

from .dereverberator import Dereverberation, Dereverberator

# With fewer frames than this for each coefficient, the filter predicts the speech itself.
_FRAMES_PER_COEFFICIENT = 4


class Wpe(Dereverberator):
    """WPE by nara_wpe, on 32 ms frames 8 ms apart. Each channel is predicted from all of them."""

    name = "wpe"
    spares_dry_speech = False

    taps: int = Field(default=40, ge=1, le=200)
    """The length of the prediction filter in frames. Very short recordings get fewer."""
    delay: int = Field(default=3, ge=1, le=50)
    """The frames that the prediction skips, so that the direct sound stays."""
    iterations: int = Field(default=3, ge=1, le=20)
    """How often the speech's power and the filter are estimated in turn."""

    def correction(self, decay: Decay, parameters: Parameters) -> Dereverberation:
        return Dereverberation(decay, self._process, self.taps + self.delay)

    def _process(self, frames: Spectra, rate: int) -> Spectra:
        from nara_wpe.wpe import wpe_v6

        processed = frames.copy()
        if taps := affordable_taps(self.taps, frames):
            for index in range(frames.shape[2]):
                observed = np.ascontiguousarray(frames[:, :, index].T, complex)
                processed[:, :, index] = wpe_v6(observed, taps, self.delay, self.iterations).T
        return processed


def affordable_taps(taps: int, frames: Spectra) -> int:
    """`taps`, or as many as `frames` can determine."""
    count, channels, _ = frames.shape
    return int(min(taps, count // (_FRAMES_PER_COEFFICIENT * channels)))
