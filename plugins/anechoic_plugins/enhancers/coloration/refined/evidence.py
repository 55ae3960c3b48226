"""Curves over frequency that tell of a recording's coloration, in the units of log spectra."""

import numpy as np

from anechoic import Floats, Samples

from ..pof.inference import Optimiser
from ..spectra import FREQUENCIES, SPEECH_BAND

_TOLERANCE = 0.02
_QUANTILES = np.array([0.1, 0.5, 0.9])
_LOW = (FREQUENCIES >= 100) & (FREQUENCIES < 1000)
_MIDDLE = (FREQUENCIES >= 1000) & (FREQUENCIES < 3000)
_HIGH = (FREQUENCIES >= 3000) & (FREQUENCIES < 7500)


def evidence(spectra: Samples, optimiser: Optimiser) -> Floats:
    """The ``(curves, bins)`` evidence in log `spectra`.

    The first curve is their mean, to which a fixed filter adds. No such filter changes the others.
    """
    mean = spectra.mean(axis=0)
    centred = spectra - mean
    low, middle, high = (centred[:, band].mean(axis=1) for band in (_LOW, _MIDDLE, _HIGH))
    level = centred[:, SPEECH_BAND].mean(axis=1) + low
    # Loud sounds, pauses, fricatives and nasals each show the channel through another source.
    kinds = [(level, 0.3), (-level, 0.15), (2 * high - low - middle, 0.12), (low - middle, 0.25)]
    return np.array(
        [
            mean,
            optimiser.coloration(centred, _TOLERANCE),
            np.log(np.exp(centred).mean(axis=0)),
            *(
                centred[np.argsort(score)[-int(share * len(score)) - 1 :]].mean(0)
                for score, share in kinds
            ),
            *np.sort(centred, axis=0)[(_QUANTILES * len(centred)).astype(int)],
            # Reverberation and noise slow the fall of a band's level.
            np.sqrt((np.minimum(centred[2:] - centred[:-2], 0) ** 2).mean(axis=0)),
        ],
        np.float32,
    )
