"""The network of a `Layout` in PyTorch, and its export to the arrays that `Network` takes."""

from typing import Any

import numpy as np
import torch
from torch import nn

from anechoic import Parameters
from anechoic_plugins.neural.network import Layout


class TorchNetwork(nn.Module):  # type: ignore[misc]
    """Maps ``(batch, frames, inputs)`` to ``(batch, ceil(frames / stride), outputs)``."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.front = nn.Sequential()
        channels, bands, stride, taps = 1, layout.inputs, layout.stride, layout.stride // 2 * 2 + 3
        for outputs in layout.front:
            self.front.append(_layer(channels, outputs, (taps, taps), stride=(stride, 2)))
            channels, bands, stride, taps = outputs, -(-bands // 2), 1, 3
        taps = 1 if layout.front else taps
        self.entry = _layer(channels * bands, layout.width, (taps, 1), stride=(stride, 1))
        self.residual = nn.ModuleList(
            _layer(layout.width, layout.width, (3, 1)) for _ in layout.dilations
        )
        self.output = nn.Linear(layout.width, layout.outputs)
        nn.init.zeros_(self.output.weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, frames: Any) -> Any:
        hidden = self.front(frames[..., None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        hidden = hidden.flatten(2)
        if self.layout.front:
            convolution, *rest = self.entry
            hidden = _activated(hidden @ convolution.weight.flatten(1).T, *rest)
        else:
            hidden = self.entry(hidden[:, :, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, :, 0]
        for (convolution, *rest), dilation in zip(
            self.residual, self.layout.dilations, strict=True
        ):
            taps = convolution.weight.squeeze(3).permute(2, 0, 1).to(hidden.dtype)
            hidden = hidden + _activated(_ThreeTaps.apply(hidden, taps, dilation), *rest)
        return self.output(hidden)

    def export(self) -> Parameters:
        """The weights in half precision, with each normalisation folded into its convolution."""
        layers = []
        for index, (convolution, norm, _) in enumerate([*self.front, self.entry, *self.residual]):
            gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
            weight = convolution.weight.permute(2, 3, 1, 0) * gain
            bias = norm.bias - norm.running_mean * gain
            layers.append((weight if index < len(self.front) else weight[:, 0], bias))
        layers.append((self.output.weight.T[None], self.output.bias))
        return {
            "stride": np.array(self.layout.stride),
            "dilations": np.array(self.layout.dilations, np.int64),
            "layers": {
                str(index): {
                    "weight": weight.detach().half().contiguous().numpy(),
                    "bias": bias.detach().numpy().copy(),
                }
                for index, (weight, bias) in enumerate(layers)
            },
        }


class _ThreeTaps(torch.autograd.Function):  # type: ignore[misc]
    """A dilated convolution as products of shifted views: on a CPU, twice as fast as PyTorch's.

    It maps ``(batch, frames, inputs)`` through weights of the shape ``(3, outputs, inputs)``.
    """

    @staticmethod
    def forward(context: Any, frames: Any, taps: Any, dilation: int) -> Any:
        context.save_for_backward(frames, taps)
        context.dilation = dilation
        before, now, after = taps.mT
        return _shifted_products(frames, before, now, after, dilation)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, Any, None]:
        (frames, (before, now, after)), shift = context.saved_tensors, context.dilation
        pairs = [
            (gradient[:, shift:], frames[:, :-shift]),
            (gradient, frames),
            (gradient[:, :-shift], frames[:, shift:]),
        ]
        of_taps = torch.stack([left.flatten(0, 1).T @ right.flatten(0, 1) for left, right in pairs])
        return _shifted_products(gradient, after, now, before, shift), of_taps, None


def _shifted_products(frames: Any, before: Any, now: Any, after: Any, shift: int) -> Any:
    outputs = frames @ now
    for row, output in zip(frames, outputs, strict=True):
        output[shift:].addmm_(row[:-shift], before)
        output[:-shift].addmm_(row[shift:], after)
    return outputs


def _activated(frames: Any, norm: Any, rectify: Any) -> Any:
    flat = nn.functional.batch_norm(
        frames.flatten(0, 1),
        norm.running_mean,
        norm.running_var,
        norm.weight,
        norm.bias,
        norm.training,
    )
    return rectify(flat).view(frames.shape)


def _layer(
    inputs: int, outputs: int, taps: tuple[int, int], stride: tuple[int, int] = (1, 1)
) -> Any:
    padding = (taps[0] // 2, taps[1] // 2)
    convolution = nn.Conv2d(inputs, outputs, taps, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
