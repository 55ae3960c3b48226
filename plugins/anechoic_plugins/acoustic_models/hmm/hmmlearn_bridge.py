"""Word models to and from hmmlearn, and its Baum-Welch as the last step of their training."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from hmmlearn.hmm import GaussianHMM

from anechoic import AnechoicError, Floats
from anechoic_plugins.acoustic_models.hmm.mixtures import Mixtures
from anechoic_plugins.acoustic_models.hmm.training import SELF_LOOP_RANGE, Example
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels
from anechoic_plugins.acoustic_models.search import SILENCE, Lexicon

_BAUM_WELCH_ROUNDS = 2
_FEWEST_SEGMENTS = 10  # With fewer, Viterbi training's smoothed variances are the better ones.


def to_hmmlearn(models: WordModels) -> dict[str, GaussianHMM]:
    """A `GaussianHMM` for each word, and one for silence under the name ``""``.

    hmmlearn's models have no exit, so the last state loops with probability 1. The probability
    of leaving it is kept in the attribute ``exit_probability_``.
    """
    if models.mixtures.means.shape[1] != 1:
        raise AnechoicError("only models with one Gaussian a state convert to GaussianHMM")
    return {word: _export(models, word, GaussianHMM) for word in models.lexicon.words}


def from_hmmlearn(models: Mapping[str, GaussianHMM]) -> WordModels:
    """Word models of left-to-right `GaussianHMM`s with diagonal covariances; ``""`` is silence.

    Without an ``exit_probability_``, a last state is left as readily as its word's other states.
    """
    if SILENCE not in models:
        raise AnechoicError('the models need one for silence, under the name ""')
    words = (SILENCE, *(word for word in models if word != SILENCE))
    self_loops, means, variances = zip(*(_import(w, models[w]) for w in words), strict=True)
    lengths = np.array([len(loops) for loops in self_loops], np.int32)
    return WordModels(
        Lexicon(words, lengths, np.concatenate(self_loops, dtype=np.float32)),
        Mixtures(
            np.zeros((lengths.sum(), 1), np.float32),
            np.concatenate(means, dtype=np.float32)[:, None],
            np.concatenate(variances, dtype=np.float32)[:, None],
        ),
    )


def baum_welch(models: WordModels, examples: Sequence[Example], words: Sequence[str]) -> WordModels:
    """Re-estimate each of `words` on its stretches of the aligned examples."""
    segments: dict[str, list[Floats]] = {word: [] for word in words}
    for example in examples:
        for word, start, stop in models.lexicon.spans(example.states):
            if word in segments:
                segments[word].append(example.frames[start:stop])
    converted = to_hmmlearn(models)
    floor = models.mixtures.variances.min(axis=(0, 1))
    for word, pieces in segments.items():
        if len(pieces) >= _FEWEST_SEGMENTS:
            model = converted[word] = _export(models, word, _WholeWord)
            model.fit(np.concatenate(pieces, dtype=float), [len(piece) for piece in pieces])
            model.covars_ = np.maximum(_variances(model), floor)
    return from_hmmlearn(converted)


class _WholeWord(GaussianHMM):  # type: ignore[misc]
    """A `GaussianHMM` whose sequences must end in its last state."""

    def _compute_log_likelihood(self, frames: Any) -> Any:
        log_likelihoods = super()._compute_log_likelihood(frames)
        log_likelihoods[-1, :-1] = -np.inf
        return log_likelihoods

    def _do_mstep(self, stats: Any) -> None:
        super()._do_mstep(stats)
        self.exit_probability_ = stats["nobs"] / stats["post"][-1]


def _export(models: WordModels, word: str, cls: type[GaussianHMM]) -> GaussianHMM:
    states = models.lexicon.states([word])
    self_loops = models.lexicon.self_loops[states].astype(float)
    model = cls(len(states), "diag", n_iter=_BAUM_WELCH_ROUNDS, params="tmc", init_params="")
    model.n_features = models.mixtures.means.shape[2]
    model.startprob_ = np.eye(len(states))[0]
    model.transmat_ = np.diag([*self_loops[:-1], 1]) + np.diag(1 - self_loops[:-1], k=1)
    model.exit_probability_ = 1 - self_loops[-1]
    model.means_ = models.mixtures.means[states, 0].astype(float)
    model.covars_ = models.mixtures.variances[states, 0].astype(float)
    return model


def _import(word: str, model: GaussianHMM) -> tuple[Floats, Floats, Floats]:
    transitions = np.asarray(model.transmat_)
    strays = np.triu(transitions, 2).any() or np.tril(transitions, -1).any()
    if len(transitions) < 2 or strays or not np.isclose(model.startprob_[0], 1):
        raise AnechoicError(f"{word!r} is not a chain of two or more states, left to right")
    if model.covariance_type != "diag":
        raise AnechoicError(f"{word!r} needs covariance_type='diag'")
    if not np.isfinite(model.means_).all():
        raise AnechoicError(f"{word!r} holds NaN: was it fitted to a sequence that is too short?")
    self_loops = transitions.diagonal().copy()
    self_loops[-1] = 1 - getattr(model, "exit_probability_", 1 - self_loops[:-1].mean())
    return np.clip(self_loops, *SELF_LOOP_RANGE), model.means_, _variances(model)


def _variances(model: GaussianHMM) -> Floats:
    model.n_features = np.shape(model.means_)[1]  # `covars_` needs it, and only `fit` sets it.
    return np.diagonal(model.covars_, axis1=1, axis2=2)
