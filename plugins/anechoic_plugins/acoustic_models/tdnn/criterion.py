"""What training minimises: lattice-free maximum mutual information, with some cross-entropy.

Cross-entropy alone trusts the aligner's boundaries and weighs a word by its length, so it
drops short words. The sequence criterion sets all paths that spell the transcript against all
paths through the word loop (Povey et al., Interspeech 2016).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from anechoic import Floats
from anechoic_plugins.acoustic_models.search import Indices
from anechoic_plugins.acoustic_models.tdnn.examples import PAUSE
from anechoic_plugins.compiled import kernel

Doubles = NDArray[np.float64]

_CROSS_ENTROPY = 0.3
_SMOOTHING = 0.05
_ROW = 64  # Output frames in each stretch that is scored on its own.
_TOLERANCE = 2  # Output frames by which a path may stray from the alignment.
_FLOOR = 1e-12


def loss(logits: Any, labels: Any, *, states: int, stride: int) -> Any:
    """A tensor with the criterion's gradient.

    `logits` is ``(1, frames, labels)``; `labels` is ``(frames * stride,)``.
    """
    logs = logits.view(-1, _ROW, logits.shape[2]).log_softmax(dim=2)
    labels = labels.view(len(logs), -1)
    probabilities = logs.detach().exp().add_(_FLOOR).numpy()
    gradient = logs.new_zeros(logs.shape)
    for row, row_labels, out in zip(probabilities, labels.numpy(), gradient.numpy(), strict=True):
        if add_transcript_shares(row, *runs(row_labels, stride), out):
            out *= -1
            add_loop_shares(row, states, out)
    gradient -= _CROSS_ENTROPY * _SMOOTHING / logs.shape[2]
    aligned = labels[:, ::stride, None].long()
    pull = logs.new_full(aligned.shape, -_CROSS_ENTROPY * (1 - _SMOOTHING))
    return gradient.scatter_add_(2, aligned, pull).flatten() @ logs.flatten() / logits.shape[1]


def runs(labels: Indices, stride: int) -> tuple[Indices, Doubles, Doubles]:
    """Each run's label, and the first and last output frame that it may take."""
    edges = np.flatnonzero(np.diff(labels, prepend=-1, append=-1))
    times = edges / stride
    return labels[edges[:-1]], times[:-1] - _TOLERANCE, times[1:] + _TOLERANCE


@kernel
def add_transcript_shares(
    probabilities: Floats, labels: Indices, firsts: Doubles, lasts: Doubles, shares: Floats
) -> bool:
    """Add each frame's posterior over the paths through `labels`, whose pauses are optional.

    Returns whether there is such a path.
    """
    frames, count = len(probabilities), len(labels)
    emitted = np.zeros((frames, count))
    for frame in range(frames):
        for run in range(count):
            if firsts[run] <= frame <= lasts[run]:
                emitted[frame, run] = probabilities[frame, labels[run]]
    forward = emitted.copy()
    for frame in range(1, frames):
        before = forward[frame - 1]
        for run in range(count):
            arriving = before[run] + (before[run - 1] if run > 0 else 0)
            if run > 1 and labels[run - 1] == PAUSE:
                arriving += before[run - 2]
            forward[frame, run] *= arriving
        if forward[frame].sum() == 0:
            return False
        _normalise(forward[frame])
    backward = np.ones(count)
    for frame in range(frames - 1, -1, -1):
        _normalise(backward)
        _multiply(forward[frame], backward)
        _normalise(forward[frame])
        _multiply(backward, emitted[frame])
        for run in range(count):
            shares[frame, labels[run]] += forward[frame, run]
            if run + 1 < count:
                backward[run] += backward[run + 1]
            if run + 2 < count and labels[run + 1] == PAUSE:
                backward[run] += backward[run + 2]
    return True


@kernel
def add_loop_shares(probabilities: Floats, states: int, shares: Floats) -> None:
    """Add each frame's posterior over all sequences of pauses and words of `states` labels."""
    frames, count = probabilities.shape
    forward = probabilities.astype(np.float64)
    for frame in range(1, frames):
        before, now = forward[frame - 1], forward[frame]
        ended = before[::states].sum()  # The pause, and each word's last label.
        now[PAUSE] *= ended
        for first in range(1, count, states):
            now[first] *= before[first] + ended
            for label in range(first + 1, first + states):
                now[label] *= before[label] + before[label - 1]
        _normalise(now)
    backward = np.ones(count)
    for frame in range(frames - 1, -1, -1):
        _normalise(backward)
        _multiply(forward[frame], backward)
        _normalise(forward[frame])
        for label in range(count):
            shares[frame, label] += forward[frame, label]
            backward[label] *= probabilities[frame, label]
        backward[PAUSE] += backward[1::states].sum()
        for first in range(1, count, states):
            for label in range(first, first + states - 1):
                backward[label] += backward[label + 1]
            backward[first + states - 1] += backward[PAUSE]


@kernel
def _normalise(values: Doubles) -> None:
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    for index in range(len(values)):
        values[index] /= total


@kernel
def _multiply(values: Doubles, factors: Doubles) -> None:
    for index in range(len(values)):
        values[index] *= factors[index]
