"""The compiled search of REMOS, which pauses in each frame for the solver.

It is a generator, because resuming one costs far less than passing its arguments again.
A *token* is a live node with the best path into it. It has one problem for each Gaussian.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from anechoic import Floats
from anechoic_plugins.acoustic_models.hmm.mixtures import Mixtures
from anechoic_plugins.acoustic_models.search import Indices, Pruning
from anechoic_plugins.acoustic_models.search.viterbi import NODE, PARENT, Trellis, propose
from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.rows import Row, Width, exp, load, log, store, total

# The rows of a room. `TAIL` is the first of the tail's gains, which run to the end.
DIRECT_MEAN, DIRECT_VAR, CORRECTION_MEAN, CORRECTION_VAR, FLOOR, DECAY, TAIL = range(7)
# The first row of a node's echoes is x_r. The others hold the energy due 1, 2, … frames later.
DUE = 0

_TEMPERATURE = 10  # Frames are not independent, so the scores of paths are far too sure.


class Scoring(NamedTuple):
    """The clean word models, with the mixture of each node."""

    bands: Width
    log_weights: Floats
    means: Floats
    variances: Floats
    summed: bool

    @classmethod
    def of(cls, mixtures: Mixtures, summed: bool) -> Self:
        """Put the arrays into the form that the kernel was compiled for."""
        arrays = mixtures.log_weights, mixtures.means, mixtures.variances
        weights, means, variances = (np.ascontiguousarray(each, np.float32) for each in arrays)
        return cls(tuple(range(means.shape[2])), weights, means, variances, summed)


class Sheet(NamedTuple):
    """Where the searches of several signals leave their problems, and find the solutions."""

    posed: Indices
    """Its one value is the number of problems."""
    problems: Floats
    u: Floats
    v: Floats


@kernel
def search(
    trellis: Trellis,
    pruning: Pruning,
    scoring: Scoring,
    room: Floats,
    frames: Floats,
    sheet: Sheet,
    tokens: Indices,
    clean: Floats,
    before: Floats,
    after: Floats,
    estimating: bool,
) -> Iterator[int]:
    """Add each frame's problems to the `sheet`, and pause until their solutions are there.

    If `estimating`, it then pauses again, with the frame's `tokens` and their `clean` frames in
    the first rows. Each pause yields their number. The echoes of each node's history are in
    `before`, which trades places with `after` each frame.
    """
    for index in range(len(frames)):
        count, first = propose(trellis, index, pruning, tokens), sheet.posed[0]
        sheet.posed[0] += count * scoring.log_weights.shape[1]
        _pose(scoring, room, frames[index], tokens[:count], before, sheet, first)
        yield count
        live = tokens[:count]
        _judge(scoring, room, frames[index], live, before, sheet, first, trellis.scores, clean)
        _reverberate(scoring.bands, room, live, clean, before, after)
        before, after = after, before
        if estimating:
            _blend(scoring.bands, live, trellis.scores, clean)
            yield count


@inline
def _pose(
    scoring: Scoring,
    room: Floats,
    frame: Floats,
    tokens: Indices,
    echoes: Floats,
    sheet: Sheet,
    first: int,
) -> None:
    """Write the means and variances of u and v in the paper's equation (6), from row `first`."""
    bands, gaussians, problems = scoring.bands, scoring.log_weights.shape[1], sheet.problems
    direct_mean, direct_var, correction_mean, var_v = _against(frame, room, bands)
    for token in range(len(tokens)):
        node, parent = np.uint32(tokens[token, NODE]), np.uint32(tokens[token, PARENT])
        mean_v = correction_mean + load(echoes, (parent, DUE), bands)
        for g in range(gaussians):
            problem = first + token * gaussians + g
            store(problems, (0, problem), load(scoring.means, (node, g), bands) + direct_mean)
            store(problems, (1, problem), load(scoring.variances, (node, g), bands) + direct_var)
            store(problems, (2, problem), mean_v)
            store(problems, (3, problem), var_v)


@inline
def _judge(
    scoring: Scoring,
    room: Floats,
    frame: Floats,
    tokens: Indices,
    echoes: Floats,
    sheet: Sheet,
    first: int,
    totals: Floats,
    clean: Floats,
) -> None:
    """Add each token's score to its path's, and estimate its clean frame by subproblem (5)."""
    bands, gaussians = scoring.bands, scoring.log_weights.shape[1]
    direct_mean, direct_var, correction_mean, var_v = _against(frame, room, bands)
    precision_v, checksum = 1 / var_v, np.float32(0)
    for token in range(len(tokens)):
        node, parent = np.uint32(tokens[token, NODE]), np.uint32(tokens[token, PARENT])
        mean_v = correction_mean + load(echoes, (parent, DUE), bands)
        peak, mass, estimate = np.float32(0), np.float32(1), mean_v
        for g in range(gaussians):
            mean = load(scoring.means, (node, g), bands)
            variance = load(scoring.variances, (node, g), bands)
            var_u = variance + direct_var
            u = load(sheet.u, (first + token * gaussians + g,), bands)
            off_u = u - mean - direct_mean
            off_v = load(sheet.v, (first + token * gaussians + g,), bands) - mean_v
            pull = off_u / var_u
            spread = _spread_along_curve(u, var_u, var_v) if scoring.summed else var_u * var_v
            cost = total(off_u * pull + off_v * off_v * precision_v + log(spread))
            score = scoring.log_weights[node, g] - np.float32(0.5) * cost
            own = mean + variance * pull
            checksum += score
            if g == 0:
                peak, estimate = score, own
            else:
                # A running softmax: the lesser of the two scores weighs in against the greater.
                lesser = np.exp(max(-abs(score - peak), np.float32(-30)))
                weight = np.float32(1) if score > peak else lesser
                mass = (mass * lesser if score > peak else mass) + weight
                estimate = estimate + (own - estimate) * (weight / mass)
                peak = max(score, peak)
        totals[node] += peak if gaussians == 1 else peak + np.log(mass)
        store(clean, (token,), estimate)
    if not np.isfinite(checksum):
        raise FloatingPointError


@inline
def _against(frame: Floats, room: Floats, bands: Width) -> tuple[Row, Row, Row, Row]:
    """The means and variances of h - x and of a - x."""
    x = load(frame, (0,), bands)
    return (
        load(room, (DIRECT_MEAN,), bands) - x,
        load(room, (DIRECT_VAR,), bands),
        load(room, (CORRECTION_MEAN,), bands) - x,
        load(room, (CORRECTION_VAR,), bands),
    )


@inline
def _spread_along_curve(u: Row, var_u: Row, var_v: Row) -> Row:
    """The variance of the observation, with the constraint straightened at u (Laplace's method)."""
    direct = exp(u)
    echo = 1.0 - direct
    return direct * direct * var_u + echo * echo * var_v


@inline
def _reverberate(
    bands: Width, room: Floats, tokens: Indices, clean: Floats, before: Floats, after: Floats
) -> None:
    """Equation (2): move each parent's echoes on by a frame, and add those of the clean frame."""
    last = before.shape[1] - 1
    for token in range(len(tokens)):
        node, parent = np.uint32(tokens[token, NODE]), np.uint32(tokens[token, PARENT])
        energy = exp(load(clean, (token,), bands))
        due = load(before, (parent, 1), bands) + load(room, (TAIL,), bands) * energy
        store(after, (node, DUE), log(due + load(room, (FLOOR,), bands)))
        for delay in range(1, last):
            fresh = load(room, (TAIL + delay,), bands) * energy
            store(after, (node, delay), load(before, (parent, delay + 1), bands) + fresh)
        fading = load(before, (parent, last), bands) * load(room, (DECAY,), bands)
        store(after, (node, last), fading + load(room, (TAIL + last,), bands) * energy)


@inline
def _blend(bands: Width, tokens: Indices, totals: Floats, clean: Floats) -> None:
    """Move each token's clean frame halfway to the average of all, by a softmax of their paths.

    The best path's own estimate would lead a second pass into the same errors, and the average
    alone knows nothing of later frames.
    """
    peak = np.float32(-np.inf)
    for token in range(len(tokens)):
        peak = max(peak, totals[tokens[token, NODE]])
    mass, weighted = np.float32(0), load(clean, (0,), bands) * 0
    for token in range(len(tokens)):
        behind = (totals[tokens[token, NODE]] - peak) / np.float32(_TEMPERATURE)
        weight = np.exp(max(behind, np.float32(-30)))
        mass, weighted = mass + weight, weighted + load(clean, (token,), bands) * weight
    average = weighted / mass
    for token in range(len(tokens)):
        store(clean, (token,), 0.5 * (load(clean, (token,), bands) + average))
