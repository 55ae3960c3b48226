"""Reverberation models for REMOS, from impulse responses, from a time, or from the speech."""

from anechoic import RoomModel, hookimpl
from anechoic_plugins.room_models.exponential import T60, Blind
from anechoic_plugins.room_models.measured import Measured


@hookimpl
def anechoic_room_models() -> list[type[RoomModel]]:
    return [Measured, T60, Blind]
