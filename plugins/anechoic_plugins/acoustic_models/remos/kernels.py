"""The arithmetic of one frame of REMOS, before and after the solver.

A *token* is a live state with the best path into it. It has one problem for each Gaussian.
"""

import numpy as np

from anechoic import Floats
from anechoic_plugins.acoustic_models.search import Indices
from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.rows import Row, Width, exp, load, log, store, total

# The rows of a Gaussian.
MEAN, VARIANCE = range(2)
# The rows of a room. `TAIL` is the first of the tail's gains, which run to the end.
DIRECT_MEAN, DIRECT_VAR, CORRECTION_MEAN, CORRECTION_VAR, FLOOR, DECAY, TAIL = range(7)
# The first row of a token's echoes is x_r. The others hold the energy due 1, 2, … frames later.
DUE = 0

_TEMPERATURE = 10  # Frames are not independent, so the scores of paths are far too sure.


@kernel
def pose(
    bands: Width,
    gaussians: Floats,
    rooms: Floats,
    frames: Floats,
    lanes: Indices,
    states: Indices,
    parents: Indices,
    echoes: Floats,
    problems: Floats,
) -> None:
    """Fill `problems` with the means and variances of u and v in the paper's equation (6)."""
    problem = 0
    for token in range(len(lanes)):
        lane, state = lanes[token], states[token]
        x = load(frames, (lane,), bands)
        shift = load(rooms, (lane, DIRECT_MEAN), bands) - x
        direct_var = load(rooms, (lane, DIRECT_VAR), bands)
        due = load(echoes, (parents[token], DUE), bands)
        mean_v = load(rooms, (lane, CORRECTION_MEAN), bands) + due - x
        var_v = load(rooms, (lane, CORRECTION_VAR), bands)
        for g in range(gaussians.shape[1]):
            store(problems, (0, problem), load(gaussians, (state, g, MEAN), bands) + shift)
            store(problems, (1, problem), load(gaussians, (state, g, VARIANCE), bands) + direct_var)
            store(problems, (2, problem), mean_v)
            store(problems, (3, problem), var_v)
            problem += 1


@kernel
def judge(
    bands: Width,
    gaussians: Floats,
    log_weights: Floats,
    rooms: Floats,
    frames: Floats,
    lanes: Indices,
    states: Indices,
    parents: Indices,
    echoes: Floats,
    u: Floats,
    v: Floats,
    summed: bool,
    scores: Floats,
    clean: Floats,
    next_echoes: Floats,
) -> float:
    """Score each token's solutions, estimate its clean frame by subproblem (5), and echo that.

    It returns the sum of the scores, which shows at once whether any is not finite.
    """
    count = gaussians.shape[1]
    for token in range(len(lanes)):
        lane, state = lanes[token], states[token]
        x = load(frames, (lane,), bands)
        shift = load(rooms, (lane, DIRECT_MEAN), bands) - x
        due = load(echoes, (parents[token], DUE), bands)
        mean_v = load(rooms, (lane, CORRECTION_MEAN), bands) + due - x
        var_v = load(rooms, (lane, CORRECTION_VAR), bands)
        peak, mass, estimate = np.float32(0), np.float32(1), x
        for g in range(count):
            mean = load(gaussians, (state, g, MEAN), bands)
            variance = load(gaussians, (state, g, VARIANCE), bands)
            var_u = variance + load(rooms, (lane, DIRECT_VAR), bands)
            best_u = load(u, (token * count + g,), bands)
            off_u = best_u - mean - shift
            off_v = load(v, (token * count + g,), bands) - mean_v
            pull = off_u / var_u
            spread = _spread_along_curve(best_u, var_u, var_v) if summed else var_u * var_v
            cost = total(off_u * pull + off_v * off_v / var_v + log(spread))
            score = log_weights[state, g] - np.float32(0.5) * cost
            own = mean + variance * pull
            if g == 0:
                peak, estimate = score, own
            else:
                # A running softmax: the lesser of the two scores weighs in against the greater.
                lesser = np.exp(max(-abs(score - peak), np.float32(-30)))
                weight = np.float32(1) if score > peak else lesser
                mass = (mass * lesser if score > peak else mass) + weight
                estimate = estimate + (own - estimate) * (weight / mass)
                peak = max(score, peak)
        scores[token] = peak if count == 1 else peak + np.log(mass)
        store(clean, (token,), estimate)
    _reverberate(bands, rooms, lanes, parents, clean, echoes, next_echoes)
    return float(scores.sum())


@inline
def _spread_along_curve(u: Row, var_u: Row, var_v: Row) -> Row:
    """The variance of the observation, with the constraint straightened at u (Laplace's method)."""
    direct = exp(u)
    echo = 1.0 - direct
    return direct * direct * var_u + echo * echo * var_v


@inline
def _reverberate(
    bands: Width,
    rooms: Floats,
    lanes: Indices,
    parents: Indices,
    clean: Floats,
    before: Floats,
    after: Floats,
) -> None:
    """Equation (2): move each parent's echoes on by a frame, and add those of the clean frame."""
    last = before.shape[1] - 1
    for token in range(len(lanes)):
        lane, parent = lanes[token], parents[token]
        energy = exp(load(clean, (token,), bands))
        due = load(before, (parent, 1), bands) + load(rooms, (lane, TAIL), bands) * energy
        store(after, (token, DUE), log(due + load(rooms, (lane, FLOOR), bands)))
        for delay in range(1, last):
            fresh = load(rooms, (lane, TAIL + delay), bands) * energy
            store(after, (token, delay), load(before, (parent, delay + 1), bands) + fresh)
        fading = load(before, (parent, last), bands) * load(rooms, (lane, DECAY), bands)
        store(after, (token, last), fading + load(rooms, (lane, TAIL + last), bands) * energy)


@kernel
def average(bands: Width, lanes: Indices, totals: Floats, clean: Floats, averages: Floats) -> None:
    """Average the clean frames of each lane's tokens, weighted by a softmax of `totals`."""
    start = 0
    while start < len(lanes):
        stop, peak = start, totals[start]
        while stop < len(lanes) and lanes[stop] == lanes[start]:
            stop, peak = stop + 1, max(peak, totals[stop])
        mass, weighted = np.float32(0), load(clean, (start,), bands) * 0
        for token in range(start, stop):
            weight = np.exp(max((totals[token] - peak) / np.float32(_TEMPERATURE), np.float32(-30)))
            mass, weighted = mass + weight, weighted + load(clean, (token,), bands) * weight
        store(averages, (lanes[start],), weighted / mass)
        start = stop
