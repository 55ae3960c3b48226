"""Train the bundled models again: ``python -m anechoic_plugins.enhancers.coloration.rebuild``.

They learn from the training speakers of the coloration benchmark, in CMU AN4 (Carnegie Mellon
University, BSD-style licence) and LibriSpeech (Panayotov, Chen, Povey and Khudanpur, CC BY 4.0).
"""

from pathlib import Path
from typing import Annotated

import typer

from anechoic import Corpus, Enhancer, Model, Training, Utterance, data_folder

from .decoloration import BUNDLED

_FOLDS = 4
_MODELS = ["spectral-average", "mean-log", "pof", "pof-refined"]


def training_speech(corpus: str, data: Path) -> list[Utterance]:
    """The utterances of all speakers but every fourth from the first, who are the test."""
    utterances = Corpus.create(corpus).utterances(data)
    tested = set(list(dict.fromkeys(each.speaker for each in utterances))[::_FOLDS])
    return [each for each in utterances if each.speaker not in tested]


def rebuild(
    names: Annotated[list[str] | None, typer.Argument(help="By default all.")] = None,
    data: Annotated[Path | None, typer.Option(help="The folder of public data sets.")] = None,
) -> None:
    """Train the bundled models of coloration, and put them in the installed package."""
    folder = data_folder(data)
    training = Training([*training_speech("an4", folder), *training_speech("librispeech", folder)])
    for name in names or _MODELS:
        enhancer = Enhancer.create(name)
        Model(enhancer, enhancer.fit(training)).save(BUNDLED / f"{name}.npz")
        typer.echo(BUNDLED / f"{name}.npz")


if __name__ == "__main__":
    typer.run(rebuild)
