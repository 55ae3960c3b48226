"""Enhancers that are made of others."""

import anechoic

from .auto import Auto
from .chain import Chain, Nothing


@anechoic.hookimpl
def anechoic_enhancers() -> list[type[anechoic.Enhancer]]:
    return [Auto, Chain, Nothing]
