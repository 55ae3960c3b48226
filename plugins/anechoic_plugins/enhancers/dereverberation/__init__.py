"""Enhancers that remove long reverberation."""

import anechoic
from anechoic_plugins.enhancers.dereverberation.learned import Dereverb
from anechoic_plugins.enhancers.dereverberation.suppression import LateSuppression
from anechoic_plugins.enhancers.dereverberation.wpe import Wpe


@anechoic.hookimpl
def anechoic_enhancers() -> list[type[anechoic.Enhancer]]:
    return [Dereverb, LateSuppression, Wpe]
