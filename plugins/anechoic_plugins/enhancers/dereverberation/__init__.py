"""Enhancers that remove long reverberation."""

import anechoic

from .learned import Dereverb
from .suppression import LateSuppression
from .wpe import Wpe


@anechoic.hookimpl
def anechoic_enhancers() -> list[type[anechoic.Enhancer]]:
    return [Dereverb, LateSuppression, Wpe]
