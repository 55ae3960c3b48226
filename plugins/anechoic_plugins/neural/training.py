"""The training loop. Import this module late: it needs PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from anechoic import AnechoicError, Parameters
from anechoic_plugins.neural.network import Layout
from anechoic_plugins.neural.torch_network import TorchNetwork

_WARM_UP = 0.03
_MOMENTUM = 0.9


def train(
    layout: Layout,
    batches: Iterator[Sequence[np.ndarray]],
    loss: Callable[..., Any],
    *,
    steps: int,
    seed: int,
    rate: float = 4e-3,
    decay: float = 0.1,
    half: bool = False,
) -> Parameters:
    """Train a network on one thread, and return the parameters of a `Network`.

    Parameters
    ----------
    batches
        Yields ``(inputs, *targets)``; the inputs have the shape ``(batch, frames, inputs)``.
    loss
        Maps the tensors ``outputs, *targets`` to the number to minimise.
    rate, decay
        The peak learning rate, which then falls in a line to zero, and the weight decay.
    half
        Whether to multiply in bfloat16 on processors that have it, which is twice as fast.
    """
    half = half and torch.cpu.get_capabilities().get("avx512_bf16", False)
    precision = torch.bfloat16 if half else torch.float32
    with _one_seeded_thread(seed):
        network = TorchNetwork(layout)
        hidden = [weight for weight in network.parameters() if weight.ndim == 4]
        others = [weight for weight in network.parameters() if weight.ndim != 4]
        velocities = [torch.zeros_like(weight) for weight in hidden]
        adam = torch.optim.Adam(others, betas=(_MOMENTUM, 0.99), fused=True)
        for step in range(steps):
            inputs, *targets = map(torch.from_numpy, next(batches))
            network.zero_grad()
            with torch.autocast("cpu", torch.bfloat16, enabled=half):
                outputs = network(inputs)
            value = loss(outputs.float(), *targets)
            if not value.isfinite():
                raise AnechoicError(f"training diverged at step {step}")
            value.backward()
            current = rate * min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
            adam.param_groups[0]["lr"] = current
            adam.step()
            with torch.no_grad():
                for weight, velocity in zip(hidden, velocities, strict=True):
                    _muon_step(weight, velocity, current, decay, precision)
        return network.export()


def _muon_step(weight: Any, velocity: Any, rate: float, decay: float, precision: Any) -> None:
    """Step along the momentum with its singular values pushed towards one (Muon).

    PyTorch's own Muon takes no convolutions, and always uses bfloat16, which most processors lack.
    """
    velocity.lerp_(weight.grad, 1 - _MOMENTUM)
    update = weight.grad.lerp(velocity, _MOMENTUM).permute(0, 2, 3, 1)
    matrix = (update.flatten(1) / (update.norm() + 1e-12)).to(precision)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    as_adam = 0.2 * max(matrix.shape) ** 0.5
    weight.mul_(1 - rate * decay)
    weight.sub_(matrix.view(update.shape).permute(0, 3, 1, 2), alpha=rate * as_adam)


@contextmanager
def _one_seeded_thread(seed: int) -> Iterator[None]:
    """Make the result independent of the number of cores, and leave the caller's state alone."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
