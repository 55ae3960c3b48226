"""CMU PocketSphinx with its US English model and a grammar of the task's words."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from anechoic import (
    FRAME_RATE,
    AnechoicError,
    Parameters,
    Recognizer,
    Samples,
    Word,
    import_extra,
)
from anechoic_plugins.acoustic_models.peers.pretrained import Pretrained

_PEAK = 16_000


class PocketSphinx(Pretrained):
    """PocketSphinx's US English model, with a grammar of any sequence of the task's words."""

    name = "pocketsphinx"

    insertion_penalty: float = Field(default=1e-2, gt=0)
    """PocketSphinx's ``wip``: a factor on each word's probability."""

    def check_installed(self) -> None:
        import_extra("pocketsphinx", extra="pocketsphinx")

    def recognizer(self, parameters: Parameters) -> Recognizer:
        return _Decoder(tuple(parameters["vocabulary"].tolist()), self.insertion_penalty)


class _Decoder(Recognizer):
    def __init__(self, vocabulary: tuple[str, ...], insertion_penalty: float) -> None:
        self.vocabulary = vocabulary
        self._decoder = import_extra("pocketsphinx", extra="pocketsphinx").Decoder(
            lm=None, wip=insertion_penalty, bestpath=False, loglevel="FATAL"
        )
        if unknown := [word for word in vocabulary if not self._decoder.lookup_word(word)]:
            raise AnechoicError(f"PocketSphinx's dictionary lacks {', '.join(unknown)}")
        words = " | ".join(vocabulary)
        self._decoder.add_jsgf_string("task", f"#JSGF V1.0; grammar task; public <s> = ({words})+;")
        self._decoder.activate_search("task")

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        return [self._decode(samples) if samples.any() else [] for samples in signals]

    def _decode(self, samples: Samples) -> list[Word]:
        pcm = np.round(samples / np.abs(samples).max() * _PEAK).astype(np.int16)
        self._decoder.reinit_feat()  # Or its noise estimate carries over from the last signal.
        self._decoder.start_utt()
        self._decoder.process_raw(pcm.tobytes(), full_utt=True)
        # If no path ends with a whole word, there is no final result; the best so far then serves.
        so_far = self._words()
        self._decoder.end_utt()
        return self._words() or so_far

    def _words(self) -> list[Word]:
        # The segments hold silences too, and a second pronunciation is spelt "zero(2)".
        return [
            Word(text, segment.start_frame / FRAME_RATE, (segment.end_frame + 1) / FRAME_RATE)
            for segment in self._decoder.seg() or ()
            if (text := segment.word.partition("(")[0]) in self.vocabulary
        ]
