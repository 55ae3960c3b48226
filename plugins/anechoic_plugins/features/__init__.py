"""Log-mel energies and their cepstra."""

from anechoic import Features, hookimpl
from anechoic_plugins.features.logmel import LogMel
from anechoic_plugins.features.mfcc import Mfcc


@hookimpl
def anechoic_features() -> list[type[Features]]:
    return [LogMel, Mfcc]
