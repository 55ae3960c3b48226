"""The network that gives each band of each frame the gain that leaves the dry speech."""

from typing import Any

import numpy as np

from anechoic import Floats, Parameters, Training
from anechoic_plugins.decay.levels import energies_of, levels, surroundings
from anechoic_plugins.decay.scenes import Scene, batches
from anechoic_plugins.neural.network import Layout, Network

BANDS = 64

_STRIDE = 2  # Each output holds the gains of two frames.
_LAYOUT = Layout(BANDS, _STRIDE * BANDS, 192, (1, 2, 4, 8, 16, 32, 1, 2), _STRIDE)
_LARGEST_GAIN = 3.0
_UNIT_GAIN_LOGIT = -float(np.log(_LARGEST_GAIN - 1))
_COMPRESSION = 0.3


def band_gains(network: Network, energies: Floats) -> Floats:
    """The gain in amplitude for each of the ``(frames, BANDS)`` `energies`."""
    logits = network(levels(energies / surroundings(energies))).reshape(-1, BANDS)[: len(energies)]
    return np.asarray(_LARGEST_GAIN / 2 * (1 + np.tanh((logits + _UNIT_GAIN_LOGIT) / 2)))


def train_mask(training: Training, steps: int) -> Parameters:
    """Train the network on the training speech in simulated rooms. This needs PyTorch."""
    from anechoic_plugins.neural.training import train

    examples = batches(training, _describe, size=16, fresh=5)
    return train(_LAYOUT, examples, _loss, steps=steps, seed=training.seed)


def _describe(scene: Scene) -> list[Floats]:
    """The network's input, then the compressed magnitudes that it hears and that it should give."""
    heard, dry = (energies_of(samples, BANDS) for samples in (scene.reverberant, scene.dry))
    around = surroundings(heard)
    magnitudes = [(energies / around) ** (_COMPRESSION / 2) for energies in (heard, dry)]
    return [levels(heard / around), *magnitudes]


def _loss(outputs: Any, heard: Any, dry: Any) -> Any:
    logits = outputs.reshape(len(heard), -1, BANDS)[:, : heard.shape[1]]
    gains = _LARGEST_GAIN * (logits + _UNIT_GAIN_LOGIT).sigmoid()
    errors = heard * (gains + 1e-4) ** _COMPRESSION - dry
    return errors.abs().mean() + 4 * errors.square().mean()
