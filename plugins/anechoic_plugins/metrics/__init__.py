"""Measures of word error and of speech quality."""

import anechoic
from anechoic_plugins.metrics.coloration import FilterError
from anechoic_plugins.metrics.distortion import (
    CepstralDistance,
    LogLikelihoodRatio,
    WeightedSegmentalSnr,
)
from anechoic_plugins.metrics.perceptual import Pesq, Stoi
from anechoic_plugins.metrics.srmr import Srmr
from anechoic_plugins.metrics.words import WordErrorRate


@anechoic.hookimpl
def anechoic_metrics() -> list[type[anechoic.Metric]]:
    return [
        CepstralDistance,
        FilterError,
        LogLikelihoodRatio,
        Pesq,
        Srmr,
        Stoi,
        WeightedSegmentalSnr,
        WordErrorRate,
    ]
