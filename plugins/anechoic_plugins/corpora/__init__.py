"""Speech: public corpora, the user's own, and synthetic voices."""

import anechoic
from anechoic_plugins.corpora.an4 import An4
from anechoic_plugins.corpora.librispeech import LibriSpeech


@anechoic.hookimpl
def anechoic_corpora() -> list[type[anechoic.Corpus]]:
    return [An4, LibriSpeech]
