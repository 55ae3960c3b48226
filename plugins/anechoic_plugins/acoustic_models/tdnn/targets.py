"""What the network learns to tell apart: parts of words, as a Gaussian model aligns them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from anechoic import AcousticModel, Features, Samples, Training, Utterance
from anechoic_plugins.acoustic_models.hmm import WordModels
from anechoic_plugins.acoustic_models.search import SILENCE, Indices
from anechoic_plugins.acoustic_models.tdnn.examples import PAUSE, Aligned, Example
from anechoic_plugins.features.mel import HOP

# Words outside the vocabulary teach the network about speech, if they are not too rare.
_FEWEST_TOKENS = 8
_MOST_OTHER_WORDS = 100


class Targets:
    """Labels speech with `states` parts of each word.

    After `PAUSE` comes a set of labels for each word of the vocabulary, then one for each other
    common word, and last one that the rare words share.
    """

    def __init__(self, training: Training, states: int, homophones: Mapping[str, str]) -> None:
        self._states = states
        self._features = Features.create("mfcc")
        aligner = training.fit(AcousticModel.create("hmm", features=self._features, gaussians=4))
        self._models = WordModels.load(aligner)
        self.vocabulary: list[str] = aligner["vocabulary"].tolist()
        wanted = set(self.vocabulary)
        self._alike = {a: b for a, b in homophones.items() if a not in wanted and b in wanted}
        tokens = Counter(
            word
            for utterance in training.utterances
            for word in utterance.words or ()
            if word not in wanted and word not in self._alike
        )
        others = [w for w, n in tokens.most_common(_MOST_OTHER_WORDS) if n >= _FEWEST_TOKENS]
        self._places = {word: place for place, word in enumerate(self.vocabulary + others)}
        self.labels = 1 + (len(self._places) + 1) * states
        """How many there are."""

    def align(self, utterances: Iterable[Utterance]) -> Iterator[Aligned]:
        """Label those utterances whose words the aligner knows and can fit in."""
        for utterance in utterances:
            if utterance.words is None:
                continue
            samples = utterance.load()
            path = self._models.align(self._features.extract(samples), utterance.words)
            if path is not None:
                yield self._labelled(utterance.speaker, samples, path)

    def _labelled(self, speaker: str, samples: Samples, path: Indices) -> Aligned:
        spans = self._models.lexicon.spans(path)
        words = [(self._alike.get(word, word), a, b) for word, a, b in spans if word != SILENCE]
        labels = np.full(len(path), PAUSE, np.int32)
        for word, start, stop in words:
            first = 1 + self._places.get(word, len(self._places)) * self._states
            labels[start:stop] = first + _parts(path[start:stop], self._states)
        # A frame's window is centred on the hop after the one at which it starts.
        samples = samples[HOP:][: len(path) * HOP] - samples.mean()
        return Aligned(speaker, Example(samples / (np.abs(samples).max() or 1), labels), words)


def _parts(path: Indices, parts: int) -> Indices:
    """Cut one word's frames into `parts` that each hold an equal share of the aligner's states."""
    edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1))
    progress = np.interp(np.arange(len(path)) + 0.5, edges, np.linspace(0, parts, len(edges)))
    return np.asarray(progress, np.int32)
