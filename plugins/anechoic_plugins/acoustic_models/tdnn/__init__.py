"""A small neural acoustic model that needs to know nothing of the room."""

import anechoic
from anechoic_plugins.acoustic_models.tdnn.model import Tdnn


@anechoic.hookimpl
def anechoic_acoustic_models() -> list[type[anechoic.AcousticModel]]:
    return [Tdnn]
