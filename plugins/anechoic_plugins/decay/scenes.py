"""Training examples: speech in simulated rooms, through random microphones, with noise."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import soxr

from anechoic import SAMPLE_RATE, AnechoicError, Draw, Samples, Training, degrade
from anechoic_plugins.decay.levels import FRAMES_PER_SECOND, STFT
from anechoic_plugins.degradations.chance import log_uniform
from anechoic_plugins.degradations.channel import BandLimit, RandomEq, Resample
from anechoic_plugins.degradations.filtering import FREQUENCIES, convolve, equalise
from anechoic_plugins.degradations.noise import Noise
from anechoic_plugins.degradations.random_room import RandomRoom

Example = TypeVar("Example")

_LENGTH = 3 * FRAMES_PER_SECOND * STFT.hop
_POOL = 2500
_DRY_SHARE = 0.12
_PAUSE_SHARE = 0.4
_SPLICE_SHARE = 0.25
_SPEECHLESS_SHARE = 0.02
_SPEED_OCTAVES = 0.3
_ROOMS = (
    RandomRoom(t60=(0.12, 2.5), drr=(-12, 15)),
    RandomRoom(t60=(0.3, 1.3), drr=(-12, 6)),
)
_WALLS = RandomEq(depth=(0, 4), roughness=(0, 0.5), roll_off=0)
_WALL_DB_PER_OCTAVE = (-2.5, 0.5)
_MICROPHONE = (
    RandomEq(probability=0.25),
    BandLimit(probability=0.06),
    Resample(probability=0.06),
)
_NOISE = Noise(snr=(10, 50), slope=(-6, 0), probability=0.45)


@dataclass(frozen=True, eq=False)
class Scene:
    """One example. The two signals differ by the room alone: they share microphone and noise."""

    dry: Samples
    reverberant: Samples
    response: Samples
    """The room's impulse response, with the direct path at sample 0."""


def examples(
    training: Training, describe: Callable[[Scene], Example], *, size: int, fresh: int
) -> Iterator[list[Example]]:
    """Yield, without end, batches of what `describe` makes of `size` scenes.

    Simulating a scene costs more than learning from it, so only `fresh` are new in each batch.
    """
    rng = np.random.default_rng(training.seed)
    described = map(describe, _scenes(training, rng))
    pool = [next(described) for _ in range(4 * size)]
    while True:
        pool = pool[-_POOL:] + [next(described) for _ in range(fresh)]
        yield [pool[index] for index in rng.choice(len(pool), size, replace=False)]


def coloured_room(room: RandomRoom, walls: RandomEq, rng: np.random.Generator) -> Samples:
    """A response whose reflections have another colour than its direct path, as real ones have."""
    response = room.response(rng)
    direct, response[0] = response[0], 0
    tilt = rng.uniform(*_WALL_DB_PER_OCTAVE) * np.log2(FREQUENCIES.clip(min=200))
    coloured = equalise(response, walls.gain(rng) + tilt)
    coloured *= np.linalg.norm(response) / np.linalg.norm(coloured)
    coloured[0] += direct
    return coloured


def _scenes(training: Training, rng: np.random.Generator) -> Iterator[Scene]:
    loaded = (utterance.load() for utterance in training.utterances)
    speech = [samples / np.abs(samples).max() for samples in loaded if samples.any()]
    if not speech:
        raise AnechoicError("there is no speech to train on")
    draw = Draw("", 0, rng, training.data)
    while True:
        dry = degrade(_excerpt(speech, rng), _MICROPHONE, draw)
        if rng.random() < _DRY_SHARE:
            response, reverberant = np.ones(1, np.float32), dry
        else:
            response = coloured_room(_ROOMS[rng.integers(len(_ROOMS))], _WALLS, rng)
            reverberant = convolve(dry, response, delay=0)
        noise = _NOISE.apply(reverberant, draw) - reverberant
        signals = np.stack([dry, reverberant]) + noise
        if rng.random() < _SPLICE_SHARE:
            _splice_in_silence(signals, rng)
        yield Scene(signals[0], signals[1], response)


def _splice_in_silence(signals: Samples, rng: np.random.Generator) -> None:
    """An editor's cut ends a sound at once, which must not be taken for the sign of a dry room."""
    middle, reach = rng.uniform(0, _LENGTH), log_uniform(rng, (0.006, 0.25)) * _LENGTH
    silence = signals[:, max(int(middle - reach), 0) : int(middle + reach)]
    silence[:] = rng.normal(0, signals.std() * 10 ** rng.uniform(-5, -1.5), silence.shape[1])


def _excerpt(speech: list[Samples], rng: np.random.Generator) -> Samples:
    """A stretch at a random speed, which makes a new voice of it; sometimes with a long pause."""
    if rng.random() < _SPEECHLESS_SHARE:
        return rng.standard_normal(_LENGTH, np.float32)
    speed = 2 ** rng.uniform(-_SPEED_OCTAVES, _SPEED_OCTAVES)
    needed = int(_LENGTH * speed) + 2
    source = speech[rng.integers(len(speech))]
    while len(source) < needed:
        source = np.concatenate([source, speech[rng.integers(len(speech))]])
    start = rng.integers(len(source) - needed + 1)
    excerpt: Samples = soxr.resample(source[start : start + needed], speed, 1, "MQ")[:_LENGTH]
    if rng.random() < _PAUSE_SHARE:
        middle, reach = rng.uniform(0, _LENGTH), rng.uniform(0.05, 0.25) * _LENGTH
        fade = rng.uniform(0.01, 0.08) * SAMPLE_RATE
        distance = np.abs(np.arange(_LENGTH, dtype=np.float32) - middle)
        excerpt *= ((distance - reach) / fade).clip(10 ** rng.uniform(-2, -0.5), 1) ** 2
    return excerpt
