"""REMOS: clean word models that recognise reverberant speech through a model of the room."""

from anechoic import AcousticModel, hookimpl
from anechoic_plugins.acoustic_models.remos.model import Remos, RemosPlus


@hookimpl
def anechoic_acoustic_models() -> list[type[AcousticModel]]:
    return [Remos, RemosPlus]
