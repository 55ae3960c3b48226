"""Neural voices, for pronunciations that a corpus of real speech lacks."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import soxr
from pydantic import Field

from anechoic import SAMPLE_RATE, AnechoicError, Corpus, Samples, Utterance, import_extra
from anechoic_plugins.corpora.recorded import as_recorded

_REPOSITORY = "rhasspy/piper-voices"
# A voice played faster or slower passes for a smaller or a larger person.
_SIZES = (0.88, 0.94, 1.0, 1.06, 1.13)
_MOST_WORDS = 4


class Piper(Corpus):
    """Random strings of words, spoken by Piper's neural voices from the pronunciations given."""

    name = "piper"
    generated = True

    pronunciations: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = Field(min_length=1)
    """For each word, ways to say it in IPA, as espeak-ng writes it. Each is used equally often."""
    voices: dict[str, Annotated[int, Field(ge=1, le=10_000)]] = Field(
        default={"en_US-john-medium": 100}, min_length=1
    )
    """Voices of ``rhasspy/piper-voices`` on the Hugging Face hub, and the utterances by each."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Chooses the words and how they are spoken."""

    def check_installed(self) -> None:
        import_extra("onnxruntime", extra="piper")
        import_extra("huggingface_hub", extra="piper")

    def utterances(self, data: Path) -> list[Utterance]:
        rng = np.random.default_rng(self.seed)
        vocabulary = list(self.pronunciations)
        utterances = []
        for name, count in self.voices.items():
            voice = _Voice(name, self.seed)
            for index in range(count):
                words = tuple(rng.choice(vocabulary, rng.integers(1, _MOST_WORDS + 1)).tolist())
                size = _SIZES[index % len(_SIZES)]
                samples = voice.say(self._phonemes(words, rng), size, rng)
                utterances.append(Utterance(f"{name}-{index}", f"{name}-{size}", samples, words))
        return utterances

    def _phonemes(self, words: Sequence[str], rng: np.random.Generator) -> str:
        # The marks vary the pauses and the intonation.
        marks = [*rng.choice(["", ",", ",", "."], len(words) - 1), rng.choice(list("..,?!"))]
        spoken = (rng.choice(self.pronunciations[word]) for word in words)
        return " ".join(sounds + mark for sounds, mark in zip(spoken, marks, strict=True))


class _Voice:
    def __init__(self, name: str, seed: int) -> None:
        runtime = import_extra("onnxruntime", extra="piper")
        hub = import_extra("huggingface_hub", extra="piper")
        path = f"{name.partition('_')[0]}/{name.replace('-', '/')}/{name}.onnx"
        try:
            model, config = (hub.hf_hub_download(_REPOSITORY, path + end) for end in ("", ".json"))
        except OSError as error:
            raise AnechoicError(f"cannot fetch the Piper voice {name}: {error}") from error
        self._name = name
        self._config = json.loads(Path(config).read_bytes())
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        runtime.set_seed(seed)
        self._session = runtime.InferenceSession(model, options)

    def say(self, phonemes: str, size: float, rng: np.random.Generator) -> Samples:
        """Speak at a random pace, as a person of the relative `size`."""
        numbers = self._config["phoneme_id_map"]
        if unknown := sorted(set(phonemes) - set(numbers)):
            raise AnechoicError(f"the Piper voice {self._name} has no phoneme {unknown[0]!r}")
        ids = [numbers[symbol][0] for symbol in "_".join(f"^{phonemes}$")]
        # The variation of the sound, the length of each phoneme, and the variation of that.
        scales = rng.uniform([0.5, 0.95, 0.6], [0.9, 1.5, 1.0]).astype(np.float32)
        inputs = {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": scales}
        sound = self._session.run(None, inputs)[0].ravel()
        sound = soxr.resample(sound, self._config["audio"]["sample_rate"] / size, SAMPLE_RATE)
        return as_recorded(sound, SAMPLE_RATE // 8, rng)
