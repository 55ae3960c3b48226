"""The ways to name an enhancer, and the fitting of a filter that can be saved."""

import os
from collections.abc import Iterable, Sequence
from numbers import Number
from pathlib import Path
from typing import Any

from anechoic.audio import SAMPLE_RATE, Audio, Recording, audio_files, open_audio
from anechoic.contracts.enhancement import Correction, Enhancer
from anechoic.errors import AnechoicError
from anechoic.model_file import Model, load_model

Method = str | Path | Enhancer | Model[Enhancer]
"""An enhancer's name, an enhancer with options, a trained one, or the ``.npz`` file of that."""


def trained(method: Method) -> Model[Enhancer]:
    """The enhancer that `method` means, with its bundled parameters unless it has its own."""
    if isinstance(method, Path) or (isinstance(method, str) and Path(method).suffix):
        method = load_model(method, Enhancer)
    if isinstance(method, str):
        steps = method.split("+")
        method = Enhancer.create("chain", steps=steps) if steps[1:] else Enhancer.create(method)
    if isinstance(method, Enhancer):
        method = Model(method, method.bundled())
    method.component.check_installed()
    return method


def analyse(
    model: Model[Enhancer], recordings: Sequence[Recording], clean: Sequence[Recording] = ()
) -> Correction:
    """The one correction that `model` makes to all `recordings`."""
    enhancer = model.component
    if enhancer.oracle and not clean:
        raise AnechoicError(f"{enhancer.label} needs the clean recording too (--clean)")
    if clean and not enhancer.oracle:
        raise AnechoicError(f"{enhancer.label} takes no clean recording: only an oracle does")
    return enhancer.analyse(recordings, model.parameters, clean)


def fit_filter(
    audio: Audio | Iterable[Audio], *, method: Method = "pof-refined", rate: int = SAMPLE_RATE
) -> Model[Enhancer]:
    """Estimate one filter from recordings that share a microphone and a place.

    Parameters
    ----------
    audio
        A file, a folder, an array, or a list of those.
    rate
        The sample rate of the arrays.

    Returns
    -------
    A model to `save`, or to give to `enhance` as its `method`.
    """
    sources = [source for each in _as_list(audio) for source in _files_if_folder(each)]
    if not sources:
        raise AnechoicError("there is no recording to fit a filter to")
    return analyse(trained(method), [open_audio(each, rate) for each in sources]).as_model()


def _as_list(audio: Any) -> list[Audio]:
    if isinstance(audio, str) or hasattr(audio, "shape") or not isinstance(audio, Iterable):
        return [audio]
    items = list(audio)
    return [items] if items and isinstance(items[0], Number) else items


def _files_if_folder(audio: Audio) -> Sequence[Audio]:
    if isinstance(audio, os.PathLike | str) and Path(audio).is_dir():
        return audio_files(Path(audio))
    return [audio]
