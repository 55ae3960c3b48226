"""Ways to spoil clean speech."""

import anechoic
from anechoic_plugins.degradations.channel import BandLimit, RandomEq, Resample
from anechoic_plugins.degradations.convolve import Convolve
from anechoic_plugins.degradations.noise import Noise
from anechoic_plugins.degradations.random_room import RandomRoom
from anechoic_plugins.degradations.re_recorded import ReRecorded


@anechoic.hookimpl
def anechoic_degradations() -> list[type[anechoic.Degradation]]:
    return [BandLimit, Convolve, Noise, RandomEq, RandomRoom, ReRecorded, Resample]
