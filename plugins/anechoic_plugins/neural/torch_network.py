"""The network of a `Layout` in PyTorch, and its export to the arrays that `Network` takes."""

from typing import Any

import numpy as np
import torch
from torch import nn

from anechoic import Parameters
from anechoic_plugins.neural.network import Layout


class TorchNetwork(nn.Module):  # type: ignore[misc]
    """Maps ``(batch, frames, inputs)`` to ``(batch, ceil(frames / stride), outputs)``.

    Convolutions over time are two-dimensional with one band, because only those have the
    channels-last layout in which a CPU runs them fastest.
    """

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
            _layer(layout.width, layout.width, (3, 1), dilation=dilation)
            for dilation in layout.dilations
        )
        self.output = nn.Linear(layout.width, layout.outputs)
        nn.init.zeros_(self.output.weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, frames: Any) -> Any:
        hidden = self.front(frames[..., None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        hidden = self.entry(hidden.flatten(2)[:, :, None].permute(0, 3, 1, 2))
        for layer in self.residual:
            hidden = hidden + layer(hidden)
        return self.output(hidden.permute(0, 2, 3, 1)[:, :, 0])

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


def _layer(
    inputs: int,
    outputs: int,
    taps: tuple[int, int],
    *,
    stride: tuple[int, int] = (1, 1),
    dilation: int = 1,
) -> Any:
    padding = (taps[0] // 2 * dilation, taps[1] // 2)
    convolution = nn.Conv2d(inputs, outputs, taps, stride, padding, (dilation, 1), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
