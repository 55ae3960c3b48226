"""REMOS on a recording that is still arriving."""

from collections import deque
from functools import partial

import numpy as np

from anechoic import FRAME_RATE, Floats, Samples, Word
from anechoic_plugins.acoustic_models.hmm.streaming import PATIENCE, HmmPass, mel_based
from anechoic_plugins.acoustic_models.remos.decoder import Decoder
from anechoic_plugins.acoustic_models.remos.lockstep import in_lockstep
from anechoic_plugins.acoustic_models.remos.setup import Setup
from anechoic_plugins.acoustic_models.search import WordCollector
from anechoic_plugins.features.running import RunningFeatures

_STEPS_FOR_ROOM = 40
_STEPS_BETWEEN_ROOMS = 4
_FRAMES_FOR_NOISE = 4 * FRAME_RATE


class RemosPass:
    """The extended Viterbi search, step by step, and a second pass over what it has settled."""

    def __init__(self, setup: Setup, second_pass: HmmPass | None) -> None:
        self._setup, self._second_pass = setup, second_pass
        self._features = RunningFeatures(mel_based(setup.features))
        self._words = WordCollector(setup.network)
        self._speech: deque[Samples] = deque(maxlen=_STEPS_FOR_ROOM)
        self._steps_since_room = _STEPS_BETWEEN_ROOMS
        nothing = np.zeros(0, np.float32)
        self._room, self._recent = setup.room(nothing), setup.features.extract(nothing)
        self._decoder = Decoder(setup, self._surroundings(), estimating=second_pass is not None)

    def hear(self, samples: Samples, energies: Floats, *, last: bool) -> list[Word]:
        frames, offset = self._features.push(energies, last=last), self._features.skipped
        self._follow_surroundings(samples, frames)
        search = partial(self._decoder.decode, frames, patience=PATIENCE, last=last)
        [(path, clean)] = in_lockstep(self._setup, [search])
        if self._second_pass is None:
            return self._words.extend(path, offset=offset, last=last)
        return self._second_pass.decode(np.exp(clean), offset=offset, last=last)

    def _follow_surroundings(self, samples: Samples, frames: Floats) -> None:
        if self._features.heard_speech:
            self._speech.append(samples.copy())
            self._steps_since_room += 1
        if len(frames) == 0:
            return
        if self._steps_since_room >= _STEPS_BETWEEN_ROOMS:
            self._room, self._steps_since_room = self._setup.room(np.concatenate(self._speech)), 0
        self._recent = np.concatenate([self._recent, frames])[-_FRAMES_FOR_NOISE:]
        self._decoder.surroundings = self._surroundings()

    def _surroundings(self) -> Floats:
        frames = np.concatenate([self._features.latest_speech, self._recent])
        return self._setup.surroundings(self._room, frames)
