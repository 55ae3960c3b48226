"""A general-purpose optimiser on all channels at once, in the role of the paper's IPOPT."""

from typing import Any

import numpy as np

from anechoic import Floats, Solver


class Slsqp(Solver):
    """SciPy's SLSQP on each whole problem, from one start: slow, and often a local optimum."""

    name = "slsqp"

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        means = np.hstack([mean_u, mean_v], dtype=float)
        deviations = np.sqrt(np.hstack([var_u, var_v], dtype=float))
        points = np.reshape(
            [_minimise(*p) for p in zip(means, deviations, strict=True)], means.shape
        )
        u, v = np.hsplit(points, 2)
        # A search that gave up may have stopped beside the curve.
        excess = np.logaddexp(u, v)
        return (u - excess).astype(np.float32), (v - excess).astype(np.float32)


def _minimise(mean: Any, deviation: Any) -> Any:
    """Search in standard scores, where the Hessian is the identity that SLSQP starts with."""
    from scipy.optimize import minimize

    def excess(scores: Any) -> Any:
        return np.logaddexp(*np.split(mean + deviation * scores, 2))

    def jacobian(scores: Any) -> Any:
        slopes = deviation * np.exp(mean + deviation * scores - np.tile(excess(scores), 2))
        return np.hstack([np.diag(half) for half in np.split(slopes, 2)])

    result = minimize(
        lambda scores: (scores @ scores / 2, scores),
        (-np.log(2) - mean) / deviation,
        jac=True,
        method="SLSQP",
        constraints={"type": "eq", "fun": excess, "jac": jacobian},
    )
    return mean + deviation * result.x
