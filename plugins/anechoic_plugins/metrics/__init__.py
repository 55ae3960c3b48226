"""Measures of word error and of speech quality."""

import anechoic
from anechoic_plugins.metrics.words import WordErrorRate


@anechoic.hookimpl
def anechoic_metrics() -> list[type[anechoic.Metric]]:
    return [WordErrorRate]
