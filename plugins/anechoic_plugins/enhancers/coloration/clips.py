"""The clean speech that every estimator of coloration learns from."""

from collections import defaultdict

import numpy as np

from anechoic import SAMPLE_RATE, AnechoicError, Samples, Training, Utterance, open_audio

from .spectra import speech_spectra
from .speech import why_not_speech

_MAX_SPEAKERS = 360
_MAX_SECONDS = 3600
_CLIP_SECONDS = 12


def training_clips(training: Training) -> list[Samples]:
    """Clips of about 12 s, each of one speaker: an hour at most, shared among the speakers."""
    speakers: dict[str, list[Utterance]] = defaultdict(list)
    for utterance in training.utterances:
        speakers[utterance.speaker].append(utterance)
    chosen = list(speakers.values())[:: max(1, -(-len(speakers) // _MAX_SPEAKERS))]
    clips = []
    for utterances in chosen:
        speech = _joined(utterances, _MAX_SECONDS * SAMPLE_RATE // len(chosen))
        clips += np.array_split(speech, max(1, round(len(speech) / SAMPLE_RATE / _CLIP_SECONDS)))
    clips = [clip for clip in clips if why_not_speech(clip_spectra(clip)) is None]
    if not clips:
        raise AnechoicError("the training data holds no speech to learn its spectrum from")
    return clips


def clip_spectra(clip: Samples) -> Samples:
    """The log spectra of the speech in one mono clip."""
    return speech_spectra([open_audio(clip)])


def _joined(utterances: list[Utterance], limit: int) -> Samples:
    parts: list[Samples] = []
    length = 0
    for utterance in utterances:
        parts.append(utterance.load())
        length += len(parts[-1])
        if length >= limit:
            break
    return np.concatenate(parts)[:limit]
