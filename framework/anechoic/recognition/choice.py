"""Which recogniser the user's options mean."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from anechoic.audio import SAMPLE_RATE
from anechoic.contracts.recognition import AcousticModel, Recognizer
from anechoic.errors import AnechoicError
from anechoic.model_file import load_model

_DEFAULT = "tdnn"
_FOR_ROOMS = "remos-plus"


@dataclass(frozen=True)
class Choice:
    """The options of `recognize`, in a form that can be remembered and sent to a worker."""

    model: str | None
    rir: tuple[Path, ...]
    t60: float | None
    solver: str | None

    @classmethod
    def of(
        cls,
        model: Path | str | None,
        rir: Sequence[Path | str] | Path | str,
        t60: float | None,
        solver: str | None,
    ) -> "Choice":
        """Take the options as a caller writes them."""
        responses = [rir] if isinstance(rir, Path | str) else rir
        if not all(isinstance(each, Path | str) for each in responses):
            raise AnechoicError("rir takes the paths of impulse responses")
        if not isinstance(model, Path | str | None):
            raise AnechoicError(
                "model takes the name of an acoustic model, or a saved model's path"
            )
        if responses and t60 is not None:
            raise AnechoicError("give impulse responses or a reverberation time, not both")
        return cls(None if model is None else str(model), tuple(map(Path, responses)), t60, solver)

    def recognizer(self) -> Recognizer:
        """The recogniser, which is made again only if one of its files has changed."""
        files = [file for file in (Path(self.model or ""), *self.rir) if file.is_file()]
        return _load(self, tuple((f.absolute(), f.stat().st_mtime_ns) for f in files))


@functools.lru_cache(maxsize=4)
def _load(choice: Choice, _versions: object) -> Recognizer:
    recognizer = _create(choice)
    if choice.rir:  # They are read at first use, where a fault would be blamed on the recording.
        recognizer.recognize([np.hanning(SAMPLE_RATE // 10).astype(np.float32)])
    return recognizer


def _create(choice: Choice) -> Recognizer:
    changes: dict[str, Any] = {} if choice.solver is None else {"solver": choice.solver}
    if choice.rir:
        changes["room"] = {"name": "measured", "files": choice.rir}
    if choice.t60 is not None:
        changes["room"] = {"name": "t60", "seconds": choice.t60}

    name = choice.model if choice.model is not None else _FOR_ROOMS if changes else _DEFAULT
    if Path(name).suffix or Path(name).name != name or Path(name).is_file():
        saved = load_model(name, AcousticModel)
        return _changed(saved.component, changes).recognizer(saved.parameters)
    component = AcousticModel.create(name)
    if "room" in type(component).model_fields:
        changes.setdefault("room", "blind")
    component = _changed(component, changes)
    return component.recognizer(component.bundled())


def _changed(component: AcousticModel, changes: dict[str, Any]) -> AcousticModel:
    if lacking := [option for option in changes if option not in type(component).model_fields]:
        raise AnechoicError(f"{component.label} takes no {lacking[0]}; {_FOR_ROOMS} does")
    return AcousticModel.create(component.label, **dict(component) | changes)
