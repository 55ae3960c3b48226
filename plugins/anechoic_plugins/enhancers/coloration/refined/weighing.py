"""The network that slides along frequency and decides how far to trust each piece of evidence."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from anechoic import Floats
from anechoic_plugins.neural.network import Layout, Network

from ..spectra import FREQUENCIES, SPEECH_BAND, smoothed

_BINS = len(FREQUENCIES)
_STRIDE = 8  # Each output holds the weights of this many bins.
_CURVES = 11  # As many as `evidence` gives.
_CANDIDATES = 7  # As many as `prepared` makes of them.
_TELEPHONE_BAND = (FREQUENCIES >= 300) & (FREQUENCIES <= 3400)
OCTAVES = np.log2(1 + FREQUENCIES / 100) / np.log2(81)
_POSITIONS = np.array([2 * OCTAVES - 1, *np.cos(np.pi * np.outer([3, 6, 9], OCTAVES))], np.float32)
_FULL_FRAMES = 400  # About the length of a training clip.
_LOSS_WEIGHTS = np.float32(np.where(SPEECH_BAND, 1, 0.05) / SPEECH_BAND.sum())

LAYOUT = Layout(
    inputs=_CURVES + 2 + len(_POSITIONS) + 1,
    outputs=_STRIDE * _CANDIDATES,
    width=48,
    dilations=(1, 3, 9, 27, 4, 1),
    stride=_STRIDE,
)


def estimate(networks: Iterable[Network], deviations: Floats, frames: int) -> Floats:
    """The coloration, from the deviations of the evidence in `frames` from that of clean speech."""
    inputs, candidates = prepared(deviations[None], np.array([frames]))
    weights = np.mean([network(inputs[0]) for network in networks], axis=0)
    return np.asarray(_weighed(weights[None], candidates)[0])


def prepared(deviations: Floats, frames: np.ndarray) -> tuple[Floats, Floats]:
    """For ``(batch, curves, bins)``: the network's inputs, and the curves that it weighs."""
    mean, others = deviations[:, :1], deviations[:, 1:]
    whole = mean + others[:, :1]
    whole -= whole[..., _TELEPHONE_BAND].mean(axis=2, keepdims=True)
    # The mean's, PoF's, the loud frames' and the pauses' fine structure.
    rough = np.concatenate([mean, whole, mean + others[:, 2:4]], axis=1)
    fine = rough - smoothed(rough, 4)
    medium = whole - fine[:, 1:2] - smoothed(whole, 24)
    ones = np.ones_like(mean)
    sureness = np.log(np.minimum(frames, _FULL_FRAMES) / _FULL_FRAMES, dtype=np.float32)
    inputs = [
        np.arcsinh(np.concatenate([2 * whole, 5 * fine[:, :1], 5 * medium, 3 * others], axis=1)),
        ones * _POSITIONS,
        ones * sureness[:, None, None],
    ]
    candidates = [ones / 2, whole / 2, medium, fine / 2]
    return np.hstack(inputs).swapaxes(1, 2), np.hstack(candidates).swapaxes(1, 2)


def loss(outputs: Any, candidates: Any, truth: Any) -> Any:
    """The mean RMS error. Unlike a squared one, it is least at zero for what is probably clean."""
    weights = truth.new_tensor(_LOSS_WEIGHTS)
    errors = _weighed(outputs, candidates) - truth
    errors = errors - (errors @ weights / weights.sum())[:, None]
    return (errors.square() @ weights + 1e-4).sqrt().mean()


def _weighed(outputs: Any, candidates: Any) -> Any:
    return (outputs.reshape(len(outputs), -1, _CANDIDATES)[:, :_BINS] * candidates).sum(-1)
