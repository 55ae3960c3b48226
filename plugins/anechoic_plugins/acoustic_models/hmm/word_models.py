"""Trained word models: a lexicon and a mixture for each of its states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anechoic import AnechoicError, Floats, Parameters
from anechoic_plugins.acoustic_models.hmm.mixtures import Mixtures
from anechoic_plugins.acoustic_models.search import Indices, Lexicon, best_path


@dataclass(frozen=True, eq=False)
class WordModels:
    """A left-to-right HMM for silence and for each word."""

    lexicon: Lexicon
    mixtures: Mixtures

    @classmethod
    def load(cls, parameters: Parameters) -> Self:
        """Take the models out of the parameters of an `hmm`."""
        lexicon = Lexicon.load(parameters)
        mixtures = Mixtures(parameters["log_weights"], parameters["means"], parameters["variances"])
        shape = (len(lexicon.self_loops), mixtures.log_weights.shape[-1], mixtures.means.shape[-1])
        if not mixtures.means.shape == mixtures.variances.shape == shape:
            raise AnechoicError("the model is damaged: its states and Gaussians do not match")
        return cls(lexicon, mixtures)

    @classmethod
    def for_decoding(cls, parameters: Parameters) -> "WordModels":
        """As `load`, less the words that were trained only to align the others."""
        return cls.load(parameters).subset(parameters["vocabulary"].tolist())

    def parameters(self) -> Parameters:
        """The parameters of an `hmm` that recognises every word of these models."""
        return {
            **self.lexicon.parameters(),
            "log_weights": self.mixtures.log_weights,
            "means": self.mixtures.means,
            "variances": self.mixtures.variances,
            "vocabulary": np.array(self.vocabulary),
        }

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The words, without silence."""
        return self.lexicon.words[1:]

    def subset(self, words: Sequence[str]) -> "WordModels":
        """The models of silence and `words` alone."""
        lexicon, states = self.lexicon.subset(words)
        return WordModels(lexicon, self.mixtures[states])

    def align(self, frames: Floats, words: Sequence[str]) -> Indices | None:
        """The state of each frame; None if a word is unknown or has more states than fit."""
        if not set(words) <= set(self.vocabulary) or len(frames) == 0:
            return None
        if words and len(frames) < len(self.lexicon.states(words)):
            return None
        lexicon, states = self.lexicon.subset(sorted(set(words)))
        network = lexicon.sentence(words)
        path = best_path(network, self.mixtures[states].log_likelihoods(frames))
        return states[network.states(path)]
