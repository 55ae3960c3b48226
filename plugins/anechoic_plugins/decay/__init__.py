"""How long and how strong a room's reverberation is: measured, or estimated blindly from speech."""

from anechoic_plugins.decay.blind import estimate_decay
from anechoic_plugins.decay.measured import REGIONS_HZ, Decay, measure_decay

__all__ = ["REGIONS_HZ", "Decay", "estimate_decay", "measure_decay"]
