"""The one form that all built-in impulse responses are given."""

import numpy as np
import soxr
from numpy.typing import ArrayLike

from anechoic import SAMPLE_RATE, AnechoicError, Response

_RINGING_SECONDS = 0.01


def prepare(response_id: str, samples: ArrayLike, rate: int) -> Response:
    """Bring a mono impulse response to `SAMPLE_RATE` and to unit energy."""
    response = np.asarray(samples, np.float64)
    if not response.any():
        raise AnechoicError(f"{response_id}: the impulse response is silent")
    if rate != SAMPLE_RATE:
        # The resampler rings on both sides of a peak. Cutting that off would colour the response.
        padded = np.pad(response, round(_RINGING_SECONDS * rate))
        response = soxr.resample(padded, rate, SAMPLE_RATE)
    return Response(response_id, (response / np.linalg.norm(response)).astype(np.float32))
