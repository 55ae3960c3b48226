"""Word-level hidden Markov models with Gaussian mixtures."""

from anechoic import AcousticModel, hookimpl
from anechoic_plugins.acoustic_models.hmm.model import GaussianWords, Hmm
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels

__all__ = ["GaussianWords", "Hmm", "WordModels"]


@hookimpl
def anechoic_acoustic_models() -> list[type[AcousticModel]]:
    return [Hmm]
