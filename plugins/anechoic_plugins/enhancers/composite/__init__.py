"""Enhancers that are made of others."""

import anechoic

from .chain import Chain, Nothing


@anechoic.hookimpl
def anechoic_enhancers() -> list[type[anechoic.Enhancer]]:
    return [Chain, Nothing]
