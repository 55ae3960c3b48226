"""Enhancers that estimate one fixed filter and undo it."""

import anechoic

from .baselines import MeanLog, Oracle, SpectralAverage
from .decoloration import SavedFilter
from .product_of_filters import ProductOfFilters
from .refined.enhancer import RefinedProductOfFilters


@anechoic.hookimpl
def anechoic_enhancers() -> list[type[anechoic.Enhancer]]:
    return [
        MeanLog,
        Oracle,
        ProductOfFilters,
        RefinedProductOfFilters,
        SavedFilter,
        SpectralAverage,
    ]
