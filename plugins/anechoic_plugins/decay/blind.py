"""The decay of a room, estimated by a small network from speech that was recorded in it.

The network guesses the decay at every third frame, and says how much that guess should count.
The estimate is the median, over pieces of the recording, of the weighted mean of these guesses.
"""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from anechoic import Enhancer, Floats, Parameters, Samples, Training, load_model
from anechoic_plugins.decay.levels import (
    LEVEL_CONTEXT,
    STFT,
    band_energies,
    energies_of,
    levels,
    moving_mean,
    surroundings,
)
from anechoic_plugins.decay.measured import REGIONS_HZ, Decay, measure_decay
from anechoic_plugins.decay.scenes import Scene, examples
from anechoic_plugins.neural.network import Layout, Network
from anechoic_plugins.stft import framed, hann, in_context, rfft

_BANDS = 32
_VALUES = 3 + 2 * len(REGIONS_HZ)
_LAYOUT = Layout(_BANDS, 1 + _VALUES, width=80, dilations=(1, 2, 4, 8, 1), stride=3)
_DB_PER_UNIT = 10
_STRETCH = 4096 * _LAYOUT.stride
_PIECE = 125  # Guesses: three seconds, as in training.
# Speech has frames this many times as strong as their surroundings. Steady sounds have none.
_PEAK = 1.8
_FEWEST_PEAKS = 10


def estimate_decay(blocks: Iterable[Samples], parameters: Parameters | None = None) -> Decay | None:
    """Estimate the decay from mono blocks at `SAMPLE_RATE`, by default with the bundled network.

    The result is None for silence, steady noise or tones, and sounds too short to be speech.
    """
    network = Network(bundled_estimator() if parameters is None else parameters)
    # Whole frames only: padding would make a click of a DC offset.
    batches = framed((block[:, None] for block in blocks), STFT.size, STFT.hop)
    energies = (band_energies(rfft(batch * hann(STFT.size)), _BANDS) for batch in batches)
    sounding = (batch[batch.any(axis=1)] for batch in energies)
    margin = network.context + -(-LEVEL_CONTEXT // network.stride) * network.stride
    estimates: list[Floats] = []
    peaks = 0
    for frames, stretch in in_context(sounding, step=_STRETCH, margin=margin):
        relative = frames / surroundings(frames)
        is_peak = relative.mean(axis=1, keepdims=True) > _PEAK
        peaks += int(is_peak[stretch].sum())
        near_speech = moving_mean(is_peak)[stretch][:: network.stride, 0] > 0
        outputs = network(levels(relative))[stretch.start // network.stride :][: len(near_speech)]
        estimates += _pooled_in_pieces(outputs[near_speech])
    return _as_decay(np.median(estimates, axis=0)) if peaks >= _FEWEST_PEAKS else None


def train_estimator(training: Training, steps: int) -> Parameters:
    """Train the network on the training speech in simulated rooms. This needs PyTorch."""
    from anechoic_plugins.neural.training import train

    drawn = examples(training, _describe, size=32, fresh=6)
    batches = ([np.stack(arrays) for arrays in zip(*batch, strict=True)] for batch in drawn)
    return train(_LAYOUT, batches, _loss, steps=steps, seed=training.seed)


@functools.cache
def bundled_estimator() -> Parameters:
    """The network that was trained on LibriSpeech's training speakers."""
    return load_model(Path(__file__).with_name("estimator.npz"), Enhancer).parameters


def _pooled_in_pieces(outputs: Floats) -> Iterator[Floats]:
    """One frame can outweigh all others. It then decides only its own piece, not the recording."""
    for piece in np.array_split(outputs, max(round(len(outputs) / _PIECE), 1)):
        if len(piece):
            weights = np.exp(piece[:, 0] - piece[:, 0].max())
            yield weights @ piece[:, 1:] / weights.sum()


def _as_values(decay: Decay) -> Floats:
    times = np.log([decay.t60, *decay.region_t60])
    decibels = np.array([decay.late_db, decay.tail_db, *decay.region_tail_db])
    return np.concatenate([times, decibels / _DB_PER_UNIT], dtype=np.float32)


def _as_decay(values: np.ndarray) -> Decay:
    logs, units = np.split(values.astype(np.float32), [1 + len(REGIONS_HZ)])
    times, decibels = np.exp(logs), units * _DB_PER_UNIT
    return Decay(
        t60=float(times[0]),
        late_db=float(decibels[0]),
        tail_db=float(decibels[1]),
        region_t60=times[1:],
        region_tail_db=decibels[2:],
    )


def _describe(scene: Scene) -> list[Floats]:
    energies = energies_of(scene.reverberant, _BANDS)
    return [levels(energies / surroundings(energies)), _as_values(measure_decay(scene.response))]


def _loss(outputs: Any, values: Any) -> Any:
    estimates = (outputs[..., :1].softmax(dim=1) * outputs[..., 1:]).sum(dim=1)
    return ((estimates - values) ** 2 + 0.1**2).sqrt().mean()
