"""From clean examples to the network's training batches."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from anechoic import BandEnergies, Degradation, Draw, Features, Floats, Training, degrade
from anechoic_plugins.acoustic_models.search import Indices
from anechoic_plugins.acoustic_models.tdnn.examples import PAUSE, Example
from anechoic_plugins.acoustic_models.tdnn.inputs import MARGIN, network_inputs

Frames = tuple[Floats, Indices]
"""The network's inputs, and the label of each."""

_OUTPUTS_PER_STEP = 1280
# Degrading a waveform costs more than a step of learning, so each one is used several times.
_USES = 5
_POOL = 1000
_TEMPO = (0.58, 1.3)
_WARP = 0.06
_MASK_BANDS = 0.2
_MASK_FRAMES = 8
_TILT = 0.4
_CONTRAST = (0.8, 1.2)
_LONG_SILENCE_SHARE = 0.15


def spoilt(
    examples: Iterable[Example],
    degradations: Sequence[Degradation],
    features: Features,
    training: Training,
    rng: np.random.Generator,
) -> Iterator[Frames]:
    """Each example in a new room, through a new microphone."""
    for index, example in enumerate(examples):
        samples = degrade(example.samples, degradations, Draw("", index, rng, training.data))
        frames = network_inputs(features, samples)
        labels = np.full(len(frames), PAUSE, np.int32)
        # A frame's window is centred on the hop after the one at which it starts.
        spoken = labels[MARGIN - 1 :][: len(example.labels)]
        spoken[:] = example.labels[: len(spoken)]
        yield frames, labels


def varied(
    source: Iterator[Frames], features: Features, rng: np.random.Generator
) -> Iterator[Frames]:
    """Draw from a slowly renewed pool of `source`, each time as if another person spoke."""
    pool: list[Frames] = []
    for count in itertools.count():
        if len(pool) < _POOL:
            pool.append(next(source))
        elif count % _USES == 0:
            pool[count // _USES % _POOL] = next(source)
        frames, labels = _at_random_tempo(*pool[rng.integers(len(pool))], rng)
        if rng.random() < _LONG_SILENCE_SHARE:
            held = np.arange(-rng.integers(30), len(frames) + rng.integers(30))
            frames, labels = frames.take(held, axis=0, mode="clip"), labels.take(held, mode="clip")
        if isinstance(features, BandEnergies):
            frames = frames @ (_random_warp(frames.shape[1], rng) * rng.uniform(*_CONTRAST))
            frames += _random_colour(frames.shape[1], rng)
        _mask(frames, rng)
        yield frames, labels


def batches(source: Iterator[Frames], stride: int) -> Iterator[Frames]:
    """Lay the examples end to end, and cut that into batches of one long row."""
    size = _OUTPUTS_PER_STEP * stride
    parts: list[Frames] = []
    while True:
        while sum(len(labels) for _, labels in parts) < size:
            parts.append(next(source))
        frames, labels = (np.concatenate(column) for column in zip(*parts, strict=True))
        yield frames[None, :size], labels[:size]
        parts = [(frames[size:], labels[size:])]


def _at_random_tempo(frames: Floats, labels: Indices, rng: np.random.Generator) -> Frames:
    """The pace drifts within the example, because slow speech stretches some sounds only."""
    knots = np.linspace(0, len(frames) - 1, len(frames) // 15 + 2)
    pace = np.exp(rng.uniform(*np.log(_TEMPO)) + rng.normal(0, 0.2, len(knots) - 1))
    times = np.concatenate([[0], np.cumsum(np.diff(knots) / pace)])
    places = np.interp(np.arange(times[-1]), times, knots)
    before = np.minimum(places.astype(np.intp), len(frames) - 2)
    share = (places - before).astype(np.float32)[:, None]
    stretched = frames[before] * (1 - share) + frames[before + 1] * share
    return stretched, labels[np.rint(places).astype(np.intp)]


def _random_warp(bands: int, rng: np.random.Generator) -> Floats:
    """A matrix that moves the formants together, as a longer throat does, and each a little."""
    band = np.arange(bands)
    shifts = rng.uniform(-1, 1) * np.array([0.1, 0.6, 0.85, 1, 1]) + rng.normal(0, 0.15, 5)
    shift = np.interp(band, np.linspace(0, bands - 1, len(shifts)), shifts * _WARP * bands)
    origin = np.clip(band + shift, 0, bands - 1)
    return np.asarray(np.maximum(0, 1 - np.abs(band[:, None] - origin)), np.float32)


def _random_colour(bands: int, rng: np.random.Generator) -> Floats:
    knots = rng.normal(rng.normal(0, _TILT / 2), _TILT * rng.random(), 7)
    return np.interp(np.linspace(0, len(knots) - 1, bands), range(len(knots)), knots).astype(
        np.float32
    )


def _mask(frames: Floats, rng: np.random.Generator) -> None:
    """Blank a run of bands, and a few runs of frames (SpecAugment)."""
    length, bands = frames.shape
    width = rng.integers(int(_MASK_BANDS * bands) + 1)
    start = rng.integers(bands - width + 1)
    frames[:, start : start + width] = 0
    for start in rng.integers(length, size=length // 80):
        frames[start : start + rng.integers(_MASK_FRAMES + 1)] = 0
