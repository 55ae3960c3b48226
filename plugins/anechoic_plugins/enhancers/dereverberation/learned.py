"""A learned mask guides one round of WPE, and then removes the reverberation that is left."""

import functools
import math
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from anechoic import AfterTraining, Enhancer, Floats, Parameters, Training, load_model
from anechoic_plugins.decay import Decay
from anechoic_plugins.decay.levels import (
    LEVEL_CONTEXT,
    SPEECH_BINS,
    band_energies,
    band_shares,
    power_of,
)
from anechoic_plugins.neural import Neural
from anechoic_plugins.neural.network import Network
from anechoic_plugins.stft import Spectra

from .dereverberator import Dereverberation, Dereverberator
from .mask_network import BANDS, band_gains, train_mask

_DELAY = 2
_POWER_FLOOR = 3e-3  # Of a bin's mean: frames that the mask silences must not decide the filter.
_TOP_BINS = slice(SPEECH_BINS.stop * 3 // 4, SPEECH_BINS.stop)  # 6 to 8 kHz
_TINY = np.finfo(np.float32).tiny


class Dereverb(Dereverberator, Neural):
    """Removes reverberation by a learned mask and WPE. It leaves dry speech as it is."""

    name = "dereverb"

    taps: Annotated[int, AfterTraining] = Field(default=40, ge=0, le=200)
    """The length of WPE's filter for one channel, in frames of 8 ms. With 0, the mask is alone."""
    steps: int = Field(default=7000, ge=1)
    """Training steps of the mask, each on 32 examples of 3 s."""

    def fit(self, training: Training) -> Parameters:
        self.check_trainable()
        return train_mask(training, self.steps)

    def bundled(self) -> Parameters:
        return _bundled_mask()

    def correction(self, decay: Decay, parameters: Parameters) -> Dereverberation:
        network = Network(parameters)
        process = functools.partial(self._process, network)
        return Dereverberation(decay, process, LEVEL_CONTEXT + network.context)

    def _process(self, network: Network, frames: Spectra, rate: int) -> Spectra:
        if self.taps:
            drier = self._predicted_away(frames, _gains(network, frames, rate))
        else:
            drier = frames.copy()
        drier *= _gains(network, drier, rate)[:, None]
        return drier

    def _predicted_away(self, frames: Spectra, gains: Floats) -> Spectra:
        from .guided_wpe import guided_wpe

        speech = frames[..., SPEECH_BINS]
        power = power_of(speech) * gains[:, SPEECH_BINS] ** 2
        power += _POWER_FLOOR * power.mean(axis=0) + _TINY
        taps = math.ceil(self.taps / math.sqrt(frames.shape[1]))  # More channels need fewer.
        drier = frames.copy()
        drier[..., SPEECH_BINS] = guided_wpe(speech, power, taps=taps, delay=_DELAY)
        # The band above 8 kHz loses what the one below it lost, so that there is no step.
        before, after = (power_of(each[..., _TOP_BINS]).sum(axis=1) for each in (frames, drier))
        kept = np.sqrt(np.minimum(after, before) / (before + _TINY))
        drier[..., SPEECH_BINS.stop :] *= kept[:, None, None]
        return drier


def _gains(network: Network, frames: Spectra, rate: int) -> Floats:
    """The mask: ``(frames, bins)``."""
    gains = band_gains(network, band_energies(frames, BANDS, rate))
    return np.asarray(gains @ band_shares(BANDS, rate).T)


@functools.cache
def _bundled_mask() -> Parameters:
    return load_model(Path(__file__).with_name("mask.npz"), Enhancer).parameters
