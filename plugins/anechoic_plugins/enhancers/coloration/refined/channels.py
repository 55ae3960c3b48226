"""Simulated rooms and devices to learn from. No measured response is among them."""

import numpy as np

from anechoic import SAMPLE_RATE, Draw, Floats, Samples
from anechoic_plugins.decay.scenes import coloured_room
from anechoic_plugins.degradations.channel import BandLimit, RandomEq, Resample
from anechoic_plugins.degradations.filtering import convolve, equalise
from anechoic_plugins.degradations.noise import Noise
from anechoic_plugins.degradations.random_room import RandomRoom

from ..spectra import DECIBELS, SIZE

_ROOM = RandomRoom(t60=(0.08, 0.9), drr=(-8, 12))
_WALLS = RandomEq(depth=(0, 4), roughness=(0, 0.6), roll_off=0)
_MICROPHONE = RandomEq(depth=(0.5, 5), roughness=(0.2, 1), roll_off=0.15)
_DEVICE = RandomEq(depth=(1.5, 8), roughness=(0.2, 1), roll_off=0.4)
_NARROWINGS = (BandLimit(low=(150, 400), high=(3200, 4000), order=(4, 16)), Resample())
_NOISES = (Noise(snr=(15, 50)), Noise(snr=(10, 45), slope=(-6, 1)))
_LINE_NOISE = Noise(snr=(30, 70), probability=0.8)


def spoilt(clean: Samples, draw: Draw) -> tuple[Samples, Samples]:
    """`clean` through a random channel, and the same with any noise that comes after."""
    rng = draw.rng
    kind = rng.choice(
        ["room", "noisy room", "device", "narrow", "noise"], p=[0.55, 0.1, 0.2, 0.08, 0.07]
    )
    coloured = clean
    if kind in ("room", "noisy room"):
        coloured = convolve(coloured, coloured_room(_ROOM, _WALLS, rng), delay=0)
    if kind in ("device", "noisy room") or (kind == "narrow" and rng.random() < 0.5):
        response = equalise(np.pad(_housing(rng), SIZE // 2), _DEVICE.gain(rng))
        coloured = convolve(coloured, response)
    if kind == "narrow":
        coloured = _NARROWINGS[rng.random() < 0.3].apply(coloured, draw)
        return coloured, _LINE_NOISE.apply(coloured, draw)
    return coloured, coloured if kind == "room" else _NOISES[rng.integers(2)].apply(coloured, draw)


def microphone(rng: np.random.Generator) -> Floats:
    """The log spectrum of a decent microphone and loudspeaker."""
    return np.asarray(_MICROPHONE.gain(rng)[::2] / DECIBELS, np.float32)


def device(rng: np.random.Generator) -> Floats:
    """The log spectrum of a poor one."""
    power = np.abs(np.fft.rfft(_housing(rng), SIZE)) ** 2
    seen = np.convolve(np.pad(power, 1, "reflect"), [1 / 6, 2 / 3, 1 / 6], "valid")  # By a window.
    return np.asarray(_DEVICE.gain(rng)[::2] / DECIBELS + np.log(seen) / 2, np.float32)


def _housing(rng: np.random.Generator) -> Samples:
    """A direct path, and the few milliseconds for which a casing, a head or a desk rings."""
    seconds = 3e-4 * 30 ** rng.random()
    envelope = np.exp(-np.minimum(np.arange(SIZE // 2) / (seconds * SAMPLE_RATE), 30))
    response: Samples = (rng.standard_normal(SIZE // 2) * envelope).astype(np.float32)
    response[0] = np.linalg.norm(response) * 10 ** (rng.uniform(0, 22) / 20)
    return response
