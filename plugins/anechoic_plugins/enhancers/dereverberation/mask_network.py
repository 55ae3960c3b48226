"""The network that gives each band of each frame the gain that leaves the dry speech.

Reverberation works alike at all frequencies, so one small network serves every pair of bands. It
hears the pair's neighbours, the whole spectrum in outline, and where the pair lies.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from anechoic import Floats, Parameters, Training
from anechoic_plugins.decay.levels import energies_of, levels, surroundings
from anechoic_plugins.decay.scenes import Scene, examples
from anechoic_plugins.neural.network import Layout, Network

BANDS = 64

_PAIR = 2
_NEIGHBOURS = 4
_REGIONS = 8
_FIRSTS = range(0, BANDS, _PAIR)
_PLACES = np.cos(np.pi * np.outer(np.arange(BANDS) + _PAIR / 2, np.arange(1, 5)) / BANDS)
_STRIDE = 2  # Each output holds the gains of two frames.
_LAYOUT = Layout(
    inputs=_PAIR + 2 * _NEIGHBOURS + _REGIONS + _PLACES.shape[1],
    outputs=_STRIDE * _PAIR,
    width=48,
    dilations=(1, 2, 4, 8, 16, 1, 2),
    stride=_STRIDE,
)
_LARGEST_GAIN = 3.0
_UNIT_GAIN_LOGIT = -float(np.log(_LARGEST_GAIN - 1))
_COMPRESSION = 0.3
_TINY = np.finfo(np.float32).tiny


class _Heard:
    """The network's inputs, from ``(frames, BANDS)`` energies over their surroundings."""

    def __init__(self, relative: Floats) -> None:
        self._bands = np.pad(levels(relative), [(0, 0), (_NEIGHBOURS, _NEIGHBOURS)], mode="edge")
        self._regions = levels(relative.reshape(len(relative), _REGIONS, -1).mean(axis=2))

    def inputs(self, first: int) -> Floats:
        """Those of the pair that starts at band `first`."""
        near = self._bands[:, first : first + _PAIR + 2 * _NEIGHBOURS]
        place = np.broadcast_to(_PLACES[first], (len(near), _PLACES.shape[1]))
        return np.hstack([near, self._regions, place], dtype=np.float32)


def band_gains(network: Network, energies: Floats) -> Floats:
    """The gain in amplitude for each of the ``(frames, BANDS)`` `energies`."""
    heard = _Heard(energies / surroundings(energies))
    pairs = [network(heard.inputs(first)).reshape(-1, _PAIR) for first in _FIRSTS]
    logits = np.hstack(pairs)[: len(energies)]
    return np.asarray(_LARGEST_GAIN / 2 * (1 + np.tanh((logits + _UNIT_GAIN_LOGIT) / 2)))


def train_mask(training: Training, steps: int) -> Parameters:
    """Train the network on the training speech in simulated rooms. This needs PyTorch."""
    from anechoic_plugins.neural.training import train

    return train(_LAYOUT, _batches(training), _loss, steps=steps, seed=training.seed, rate=6e-3)


class _Example(NamedTuple):
    heard: _Heard
    reverberant: Floats
    dry: Floats
    """With `reverberant`, the magnitudes against the surroundings: ``(frames, BANDS)``."""
    weights: Floats
    """Each band's RMS magnitude against that of all: ``(1, BANDS)``."""


def _describe(scene: Scene) -> _Example:
    wet, dry = (energies_of(samples, BANDS) for samples in (scene.reverberant, scene.dry))
    around, spectrum = surroundings(wet), wet.mean(axis=0, keepdims=True) + _TINY
    # The input does not show the room's coloration, so the target keeps it.
    dry *= spectrum / (dry.mean(axis=0) + _TINY)
    powers = wet / around, dry / around, spectrum / spectrum.mean()
    return _Example(_Heard(powers[0]), *map(np.sqrt, powers))


def _batches(training: Training) -> Iterator[list[Floats]]:
    """One pair of bands from each of many scenes teaches more than all pairs of a few."""
    rng = np.random.default_rng([training.seed, 1])
    for batch in examples(training, _describe, size=len(_FIRSTS), fresh=3):
        rows = [
            [heard.inputs(first), *(array[:, first : first + _PAIR] for array in targets)]
            for (heard, *targets), first in zip(batch, rng.permutation(_FIRSTS), strict=True)
        ]
        yield [np.stack(arrays) for arrays in zip(*rows, strict=True)]


def _loss(outputs: Any, reverberant: Any, dry: Any, weights: Any) -> Any:
    """Compressed errors count the quiet tails. Plain ones count the flutter within loud sounds."""
    logits = outputs.reshape(len(dry), -1, _PAIR)[:, : dry.shape[1]]
    estimate = reverberant * _LARGEST_GAIN * (logits + _UNIT_GAIN_LOGIT).sigmoid()
    compressed = _compressed(estimate) - _compressed(dry)
    plain = (estimate - dry) * weights
    errors = compressed.abs() + 4 * compressed.square() + 0.3 * plain.square()
    return errors.mean() + 4 * plain.diff(dim=1).square().mean()


def _compressed(magnitudes: Any) -> Any:
    return (magnitudes + 1e-4) ** _COMPRESSION
