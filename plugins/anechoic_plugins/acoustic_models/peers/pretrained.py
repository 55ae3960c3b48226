"""What the peers share: they come trained, and learn only which words to expect."""

import numpy as np

from anechoic import AcousticModel, AnechoicError, Parameters, Training

DIGITS = ("zero", "oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Pretrained(AcousticModel):
    """A trained recogniser, limited to the task's words: English digits, outside a recipe."""

    def fit(self, training: Training) -> Parameters:
        heard = {word for utterance in training.utterances for word in utterance.words or ()}
        vocabulary = training.vocabulary or sorted(heard)
        if not vocabulary:
            raise AnechoicError(f"{self.name} needs the task's words, or transcripts to find them")
        return {"vocabulary": np.array(vocabulary)}

    def bundled(self) -> Parameters:
        return {"vocabulary": np.array(DIGITS)}
