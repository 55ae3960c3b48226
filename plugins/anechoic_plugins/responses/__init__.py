"""Impulse responses of rooms and devices."""

import anechoic
from anechoic_plugins.responses.air import Air
from anechoic_plugins.responses.folder import Devices, Folder
from anechoic_plugins.responses.simulated import Simulated


@anechoic.hookimpl
def anechoic_responses() -> list[type[anechoic.Responses]]:
    return [Air, Devices, Folder, Simulated]
