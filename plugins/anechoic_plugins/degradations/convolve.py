"""Convolution with given impulse responses."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from anechoic import AnechoicError, Draw, Response, Responses, Samples
from anechoic_plugins.degradations.chance import Occasional
from anechoic_plugins.degradations.filtering import convolve


class Convolve(Occasional):
    """Convolves with a response, removes the delay up to its peak, and cuts to the clean length."""

    name = "convolve"

    responses: Responses
    """The impulse responses."""
    random: bool = False
    """Whether to draw a response at random. Otherwise utterances cycle through them."""

    @cached_property
    def _loaded(self) -> dict[tuple[str, Path], Sequence[Response]]:
        return {}

    def impulse_responses(self, data: Path) -> Sequence[Response]:
        key = repr(self.responses), data  # A `model_copy` shares the cache.
        if key not in self._loaded:
            self._loaded[key] = self.responses.load(data)
        if not self._loaded[key]:
            raise AnechoicError(f"{self.responses.label} gave no impulse responses")
        return self._loaded[key]

    def spoil(self, samples: Samples, draw: Draw) -> Samples:
        responses = self.impulse_responses(draw.data)
        index = draw.rng.integers(len(responses)) if self.random else draw.index % len(responses)
        return convolve(samples, responses[int(index)].samples)
