"""Synthetic speech, for trying things out without data."""

import io
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from pydantic import Field

from anechoic import (
    SAMPLE_RATE,
    AnechoicError,
    Corpus,
    Samples,
    Utterance,
    import_extra,
    normalise_words,
)
from anechoic_plugins.corpora import espeak
from anechoic_plugins.corpora.recorded import as_recorded

_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_VARIANTS = (
    *("m1", "f1", "m3", "f2", "m4", "f3", "m6", "f4", "m7", "f5", "m2", "linda", "m5"),
    *("steph", "Andy", "Annie", "john", "belinda", "david", "Andrea", "paul", "aunty", "max"),
)


class Synthetic(Corpus):
    """Random strings of words, spoken by espeak-ng in many voices, pitches and speeds."""

    name = "synthetic"
    generated = True

    words: tuple[str, ...] = Field(default=_DIGITS, min_length=1)
    """The words to say. Each is used about equally often."""
    speakers: int = Field(default=24, ge=1, le=200)
    """The number of voices."""
    per_speaker: int = Field(default=10, ge=1, le=100)
    """Utterances by each voice."""
    longest: int = Field(default=5, ge=1, le=10)
    """The most words in an utterance."""
    languages: tuple[str, ...] = Field(default=("en-us", "en", "en-gb-x-rp"), min_length=1)
    """The espeak-ng languages or accents that the voices cycle through, such as ``de``."""
    seed: int = Field(default=0, ge=0)
    """Chooses the words, pitches and speeds."""

    def check_installed(self) -> None:
        import_extra("espeakng_loader", extra="demo")

    def utterances(self, data: Path) -> list[Utterance]:
        rng = np.random.default_rng(self.seed)
        requests = list(self._requests(rng))
        utterances = []
        for index, (request, sound) in enumerate(zip(requests, _speak(requests), strict=True)):
            speaker = f"voice{index // self.per_speaker:03}-{self.seed}"
            words = normalise_words(request["text"])
            if not sound.any():
                raise AnechoicError(f"espeak-ng cannot say {request['text']!r}")
            name = f"{speaker}-{index % self.per_speaker:02}"
            pauses = rng.integers(SAMPLE_RATE // 8, SAMPLE_RATE // 3, 2)
            utterances.append(Utterance(name, speaker, as_recorded(sound, pauses, rng), words))
        return utterances

    def _requests(self, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
        deck: list[str] = []
        for speaker in range(self.speakers):
            language = self.languages[speaker % len(self.languages)]
            speed, pitch = rng.integers(140, 190), rng.integers(35, 65)
            for _ in range(self.per_speaker):
                count = rng.integers(1, self.longest + 1)
                while len(deck) < count:
                    deck += rng.permutation(self.words).tolist()
                words, deck = deck[:count], deck[count:]
                yield {
                    "text": " ".join(words),
                    "voice": f"{language}+{_VARIANTS[speaker % len(_VARIANTS)]}",
                    "speed": int(speed + rng.integers(-15, 16)),
                    "pitch": int(pitch + rng.integers(-8, 9)),
                    "range": int(rng.integers(30, 80)),
                    "gap": int(rng.choice([0, 0, 1, 4])),
                    "volume": 60,
                }


def _speak(requests: list[dict[str, Any]]) -> Iterator[Samples]:
    loader = import_extra("espeakng_loader", extra="demo")
    job = json.dumps([str(loader.get_library_path()), str(loader.get_data_path()), requests])
    command = [sys.executable, "-I", "-S", espeak.__file__]
    result = subprocess.run(command, input=job.encode(), capture_output=True)
    if result.returncode:
        raise AnechoicError(f"espeak-ng failed: {result.stderr.decode(errors='replace').strip()}")
    sounds = io.BytesIO(result.stdout)
    while size := sounds.read(espeak.LENGTH_BYTES):
        sound = np.frombuffer(sounds.read(int.from_bytes(size, "little")), np.int16)
        yield soxr.resample(sound.astype(np.float32), espeak.RATE, SAMPLE_RATE)
