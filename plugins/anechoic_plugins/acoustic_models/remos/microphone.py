"""The coloration that a recording shows beyond its room model's, most often the microphone's."""

import dataclasses

import numpy as np

from anechoic import Floats, Reverberation
from anechoic_plugins.acoustic_models.hmm import WordModels
from anechoic_plugins.features.logmel import activity

# Variances are of log energies, and reaches are shares of all the bands.
_SPEAKER_VAR, _SPEAKER_REACH, _BAND_VAR = 0.6, 1 / 8, 0.2
_MICROPHONE_VAR, _MICROPHONE_REACH, _LEVEL_VAR = 0.5, 1 / 6, 1.0
_DEEPEST_DIP, _GAP_VAR, _LEAKAGE_VAR = 3.0, 10.0, 3.0
_FAINTEST = 0.01


class Microphone:
    """Shares a recording's unusual spectrum between speaker and microphone, as a Wiener filter."""

    def __init__(self, models: WordModels) -> None:
        words = models.mixtures[models.lexicon.states(models.vocabulary)]
        usual = np.log(np.einsum("sg,sgb->b", np.exp(words.log_weights), np.exp(words.means)))
        self._usual = usual - usual.mean()
        places = np.arange(len(usual)) / len(usual)
        apart = np.abs(places[:, None] - places)
        self._speaker = _SPEAKER_VAR * np.exp(-apart / _SPEAKER_REACH) + _BAND_VAR * (apart == 0)
        self._smooth = _MICROPHONE_VAR * np.exp(-0.5 * (apart / _MICROPHONE_REACH) ** 2)

    def added_to(self, room: Reverberation, frames: Floats, floor: Floats) -> Reverberation:
        """The room as it is heard in a recording with these features and noise."""
        if len(frames) == 0:
            return room
        energies = np.exp(frames)
        gains = np.exp(room.direct_mean) + room.tail.sum(axis=0)
        speech = np.maximum(activity(energies) @ energies - floor, _FAINTEST * floor)
        unusual = np.log(speech / gains) - self._usual
        # No speaker lacks a band altogether, but a telephone does.
        gaps = np.maximum(0, np.median(unusual) - unusual - _DEEPEST_DIP)
        prior = self._smooth + _LEVEL_VAR + np.diag(_GAP_VAR * gaps**2)
        own = (prior @ np.linalg.solve(prior + self._speaker, unusual)).astype(np.float32)
        return dataclasses.replace(
            room,
            direct_mean=room.direct_mean + own,
            # What little is in a gap has leaked from other bands, and tells nothing of this one.
            direct_var=room.direct_var + (_LEAKAGE_VAR * gaps**2).astype(np.float32),
            tail=room.tail * np.exp(own),
        )
