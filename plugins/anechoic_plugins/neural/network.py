"""The layers of a network, and its forward pass in NumPy."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from anechoic import Floats, Parameters

# Output frames per pass: enough for BLAS to run at full speed, few enough to stay in the cache.
_BLOCK = 1024


@dataclass(frozen=True)
class Layout:
    """A stack of residual, dilated convolutions over time, with a linear output.

    Output frame ``t`` is centred on input frame ``t * stride``.
    """

    inputs: int
    outputs: int
    width: int
    dilations: tuple[int, ...]
    """One residual layer of three taps for each, this many output frames apart."""
    stride: int = 1
    front: tuple[int, ...] = ()
    """The channels of opening layers that also slide along the bands, each halving their number."""


class Network:
    """A trained network."""

    def __init__(self, parameters: Parameters) -> None:
        self.stride = int(parameters["stride"])
        self._dilations = [int(dilation) for dilation in parameters["dilations"]]
        layers = [parameters["layers"][str(index)] for index in range(len(parameters["layers"]))]
        self._layers = [
            (np.asarray(layer["weight"], np.float32), np.asarray(layer["bias"], np.float32))
            for layer in layers
        ]
        self._opening = len(layers) - len(self._dilations) - 1
        first, *others = (len(weight) // 2 for weight, _ in self._layers[: self._opening])
        self._margin = -(-first // self.stride) + sum(others) + sum(self._dilations)

    @property
    def context(self) -> int:
        """No output depends on an input more than this many frames away."""
        return self._margin * self.stride

    def __call__(self, frames: Floats) -> Floats:
        """Map ``(frames, inputs)`` to ``(ceil(frames / stride), outputs)``."""
        _, bias = self._layers[-1]
        outputs = np.empty((-(-len(frames) // self.stride), len(bias)), np.float32)
        for start in range(0, len(outputs), _BLOCK):
            first = max(start - self._margin, 0)
            block = frames[first * self.stride : (start + _BLOCK + self._margin) * self.stride]
            outputs[start : start + _BLOCK] = self._forward(block)[start - first :][:_BLOCK]
        return outputs

    def _forward(self, frames: Floats) -> Floats:
        *front, entry = self._layers[: self._opening]
        *residual, (weight, bias) = self._layers[self._opening :]
        hidden, stride = frames[:, :, None], self.stride
        for layer in front:
            hidden, stride = _over_time_and_bands(hidden, *layer, stride), 1
        hidden = _over_time(hidden.reshape(len(hidden), -1), *entry, stride=stride)
        for layer, dilation in zip(residual, self._dilations, strict=True):
            hidden += _over_time(hidden, *layer, dilation=dilation)
        outputs: Floats = hidden @ weight[0] + bias
        return outputs


def _over_time(
    frames: Floats, weight: Floats, bias: Floats, *, stride: int = 1, dilation: int = 1
) -> Floats:
    """Convolve with `weight`, of shape ``(taps, inputs, outputs)``, and rectify."""
    reach = len(weight) // 2 * dilation
    padded = np.zeros((len(frames) + 2 * reach, frames.shape[1]), np.float32)
    padded[reach : reach + len(frames)] = frames
    taps = [padded[tap * dilation :][: len(frames) : stride] for tap in range(len(weight))]
    return _rectified(np.concatenate(taps, axis=1), weight, bias)


def _over_time_and_bands(frames: Floats, weight: Floats, bias: Floats, stride: int) -> Floats:
    """Convolve with `weight`, of shape ``(taps, band taps, inputs, outputs)``, and rectify."""
    length, bands, channels = frames.shape
    taps, band_taps = weight.shape[:2]
    padded = np.zeros((length + taps - 1, bands + band_taps - 1, channels), np.float32)
    padded[taps // 2 :, band_taps // 2 :][:length, :bands] = frames
    patches = sliding_window_view(padded, weight.shape[:3])[::stride, ::2]
    outputs = _rectified(patches.reshape(-1, taps * band_taps * channels), weight, bias)
    return outputs.reshape(len(patches), -1, len(bias))


def _rectified(patches: Floats, weight: Floats, bias: Floats) -> Floats:
    outputs = patches @ weight.reshape(-1, len(bias))
    outputs += bias
    np.maximum(outputs, 0, out=outputs)
    return outputs
