"""What the dereverberators share: listening to the room, and working through long recordings."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np

from anechoic import Correction, Enhancer, Parameters, Recording, Samples, Unchanged
from anechoic_plugins.decay import Decay, estimate_decay
from anechoic_plugins.decay.blind import bundled_estimator
from anechoic_plugins.decay.levels import FRAMES_PER_SECOND, SPEECH_BINS, STFT
from anechoic_plugins.stft import Spectra, in_context

_LONGEST_STRETCH = 20 * FRAMES_PER_SECOND
_OFFSET_BINS = slice(SPEECH_BINS.start)  # A gain that moves would turn a DC offset into thumps.


class Dereverberator(Enhancer):
    """An enhancer that first estimates the room's decay, once for all recordings."""

    spares_dry_speech: ClassVar[bool] = True

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        blocks = chain.from_iterable(each.speech_blocks() for each in recordings)
        decay = estimate_decay(blocks, self.estimator(parameters))
        if decay is None:
            return Unchanged("no speech was found")
        if decay.dry and self.spares_dry_speech:
            return Unchanged("no long reverberation was found")
        return self.correction(decay, parameters)

    def estimator(self, parameters: Parameters) -> Parameters:
        """The network that estimates the decay."""
        return bundled_estimator()

    @abstractmethod
    def correction(self, decay: Decay, parameters: Parameters) -> "Dereverberation":
        """The correction for a room with this `decay`."""


@dataclass(frozen=True, eq=False)
class Dereverberation(Correction):
    """Processes spectra in equal stretches of at most 20 s, and keeps the recording's power."""

    decay: Decay
    process: Callable[[Spectra, int], Spectra]
    """Maps the frames of `STFT` at a sample rate, none of them silent, to new and better ones."""
    margin: int
    """The frames that `process` needs on either side of a stretch."""

    @property
    def findings(self) -> Mapping[str, str]:
        if self.decay.dry:
            return {"reverberation": "none to speak of"}
        return {
            "reverberation time": f"{self.decay.t60:.2f} s",
            "clarity (C50)": f"{-self.decay.late_db:.0f} dB",
        }

    def apply(self, recording: Recording) -> Iterator[Samples]:
        return STFT.at(recording.rate).inverse(self._spectra(recording), recording.length)

    def _spectra(self, recording: Recording) -> Iterator[Spectra]:
        transform = STFT.at(recording.rate)
        count = (recording.length + transform.size) // transform.hop
        step = math.ceil(count / math.ceil(count / _LONGEST_STRETCH))
        spectra = transform.forward(recording.blocks())
        before = after = gain = 0.0
        for frames, stretch in in_context(spectra, step=step, margin=self.margin):
            processed = self._around_silence(frames, recording.rate)[stretch]
            # The gain glides to the one that restores the energy so far, so it soon stands still.
            before, after = before + _energy(frames[stretch]), after + _energy(processed)
            previous, gain = gain, math.sqrt(before / after) if after else 0.0
            glide = np.linspace(previous or gain, gain, len(processed), dtype=np.float32)
            processed *= glide[:, None, None]
            processed[..., _OFFSET_BINS] = frames[stretch, :, _OFFSET_BINS]
            yield processed
            del frames, processed  # Or they stay beside the next stretch.

    def _around_silence(self, frames: Spectra, rate: int) -> Spectra:
        """Leave digital silence out: no room makes it, and it would outweigh all other frames."""
        sounding = frames.any(axis=(1, 2))
        if sounding.all():
            return self.process(frames, rate)
        processed = np.zeros_like(frames)
        if sounding.any():
            processed[sounding] = self.process(frames[sounding], rate)
        return processed


def _energy(frames: Spectra) -> float:
    audible = frames[..., _OFFSET_BINS.stop :]
    return float(np.vecdot(audible, audible).real.sum(dtype=float))
