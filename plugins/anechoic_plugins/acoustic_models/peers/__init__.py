"""Other projects' recognisers, to compare with."""

import anechoic
from anechoic_plugins.acoustic_models.peers.pocketsphinx import PocketSphinx
from anechoic_plugins.acoustic_models.peers.whisper import Whisper


@anechoic.hookimpl
def anechoic_acoustic_models() -> list[type[anechoic.AcousticModel]]:
    return [PocketSphinx, Whisper]
