"""Speech: public corpora, the user's own, and synthetic voices."""

import anechoic
from anechoic_plugins.corpora.an4 import An4
from anechoic_plugins.corpora.folder import Folder
from anechoic_plugins.corpora.kaldi import Kaldi
from anechoic_plugins.corpora.librispeech import LibriSpeech
from anechoic_plugins.corpora.manifest import Manifest
from anechoic_plugins.corpora.piper import Piper
from anechoic_plugins.corpora.synthetic import Synthetic


@anechoic.hookimpl
def anechoic_corpora() -> list[type[anechoic.Corpus]]:
    return [An4, Folder, Kaldi, LibriSpeech, Manifest, Piper, Synthetic]
