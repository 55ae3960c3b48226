"""Training the networks on clean speech and simulated channels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anechoic import SAMPLE_RATE, Draw, Floats, Parameters, Samples, log_spectral_difference

from ..clips import clip_spectra
from ..pof.inference import Optimiser
from ..spectra import DECIBELS, FREQUENCIES
from . import channels, weighing
from .evidence import evidence

_NETWORKS = 3  # Each learns other quirks of the few voices, and their mean fewer.
_EXAMPLES_PER_STEP = 4
_BATCH = 32
_CLEAN_EXAMPLES = 0.25
_SHORTEST_SECONDS = 1.0
_FEWEST_FRAMES = 8
_FILTERS = 2000  # Of microphones and of devices, drawn once.
_FLAT = np.zeros(len(FREQUENCIES), np.float32)
# The shares of a batch: left clean; clean and then through a device; and all other examples.
_SHARES = (0.13, 0.3, 0.57)
_RATE = 1e-2
_WARP = 0.12  # The greatest stretch of the frequency axis.
_BLEND = 0.8  # The spread, in radians, of the turn from one voice towards another.
_RIPPLES = np.array([np.cos(np.pi * k * weighing.OCTAVES) / (1 + k) for k in range(4)], np.float32)


@dataclass(frozen=True, eq=False)
class _Example:
    """The evidence in one excerpt, and the coloration that it should lead to."""

    evidence: Floats
    truth: Floats
    frames: int
    clip: int
    clean: bool
    noisy: bool


def learn(clips: Sequence[Samples], optimiser: Optimiser, *, steps: int, seed: int) -> Parameters:
    """The evidence that clean speech usually gives, and the networks."""
    from anechoic_plugins.neural.training import train

    rng = np.random.default_rng(seed)
    pool = list(_examples(clips, optimiser, _EXAMPLES_PER_STEP * steps, rng))
    clean = [each for each in pool if each.clean]
    usual = np.average([e.evidence for e in clean], axis=0, weights=[e.frames for e in clean])
    usual = usual.astype(np.float32)
    task = weighing.LAYOUT, _batches(pool, usual, rng), weighing.loss
    networks = {
        str(index): train(*task, steps=steps, seed=_NETWORKS * seed + index, rate=_RATE)
        for index in range(_NETWORKS)
    }
    return {"usual": usual, "networks": networks}


def _examples(
    clips: Sequence[Samples], optimiser: Optimiser, count: int, rng: np.random.Generator
) -> Iterator[_Example]:
    """About `count` examples, from each of `clips` in turn."""
    draw = Draw("", 0, rng, Path())
    order = rng.permutation(len(clips))  # There may be fewer clean examples than clips.
    for place in range(count):
        index = order[place % len(clips)]
        dry = _excerpt(clips[index], rng)
        clean = place < _CLEAN_EXAMPLES * count
        coloured, heard = (dry, dry) if clean else channels.spoilt(dry, draw)
        spectra = clip_spectra(heard)
        truth = _FLAT if clean else log_spectral_difference(coloured, dry)
        if len(spectra) >= _FEWEST_FRAMES and truth is not None:
            found, noisy = evidence(spectra, optimiser), heard is not coloured
            yield _Example(found, truth / DECIBELS, len(spectra), index, clean, noisy)


def _excerpt(clip: Samples, rng: np.random.Generator) -> Samples:
    shortest = min(_SHORTEST_SECONDS * SAMPLE_RATE, len(clip))
    length = int(rng.triangular(shortest - 1, 0.8 * len(clip) + 0.2 * shortest, len(clip)))
    start = rng.integers(len(clip) - length + 1)
    return clip[start : start + length]


def _batches(
    pool: Sequence[_Example], usual: Floats, rng: np.random.Generator
) -> Iterator[list[Floats]]:
    """A fixed filter only adds to the first curve, so each example gets a new one for nothing."""
    deviations = np.array([each.evidence for each in pool]) - usual
    truths = np.array([each.truth for each in pool])
    frames, clips, clean, noisy = np.transpose([(e.frames, e.clip, e.clean, e.noisy) for e in pool])
    microphones = np.array([channels.microphone(rng) for _ in range(_FILTERS)])
    devices = np.array([channels.device(rng) for _ in range(_FILTERS)])
    voices = _voices(deviations[clean == 1], clips[clean == 1], clips.max() + 1)
    untouched, through_device, _ = np.round(np.cumsum(_SHARES) * _BATCH).astype(int)
    while True:
        chosen = np.concatenate(
            [
                rng.choice(np.flatnonzero(clean), through_device),
                rng.choice(np.flatnonzero(clean == 0), _BATCH - through_device),
            ]
        )
        added = rng.choice(microphones, _BATCH)
        added[untouched:through_device] = rng.choice(devices, through_device - untouched)
        added[:untouched] = 0
        added[noisy[chosen] == 1] = 0
        batch = deviations[chosen]
        # A few hundred voices are soon learnt by heart, so each is blended with another.
        angles = rng.normal(0, _BLEND, (_BATCH, len(_RIPPLES))).astype(np.float32) @ _RIPPLES
        own, others = voices[clips[chosen]], _warped(rng.choice(voices, _BATCH), rng)
        change = (np.cos(angles) - 1)[:, None] * own + np.sin(angles)[:, None] * others
        change[noisy[chosen] == 1, 1:] = 0  # Under noise these curves tell little of the voice.
        batch += change
        batch[:, 0] += added
        warped = _warped(np.concatenate([batch, (truths[chosen] + added)[:, None]], axis=1), rng)
        yield [*weighing.prepared(warped[:, :-1], frames[chosen]), warped[:, -1]]


def _voices(deviations: Floats, clips: np.ndarray, count: int) -> Floats:
    """How each clip's clean evidence deviates from the usual."""
    totals = np.zeros((count, *deviations.shape[1:]), np.float32)
    np.add.at(totals, clips, deviations)
    return np.asarray(
        totals / np.bincount(clips, minlength=count).clip(min=1)[:, None, None], np.float32
    )


def _warped(curves: Floats, rng: np.random.Generator) -> Floats:
    """Stretch the frequency axis of each ``(curves, bins)`` at random, as another voice would."""
    share = FREQUENCIES / FREQUENCIES[-1]
    stretch = rng.uniform(-_WARP, _WARP, (len(curves), 1))
    bins = np.rint(share * (1 + stretch * (1 - share)) * (len(share) - 1)).astype(int)
    return np.array([each.take(at, axis=1) for each, at in zip(curves, bins, strict=True)])
