"""Keys for components and data: equal exactly when the work would be the same."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from anechoic.audio import Samples
from anechoic.component import AfterTraining, Component
from anechoic.contracts.data import Corpus, Degradation, Responses, Utterance
from anechoic.errors import AnechoicError
from anechoic.experiment.cache import digest
from anechoic.experiment.code import code_digest, file_digest
from anechoic.recipe.model import components_in


class Fingerprints:
    """Reads each file once in a run. It travels to the workers with what it has learnt."""

    def __init__(self, data: Path) -> None:
        self.data = data
        self.code: dict[type, str] = {}
        self._files: dict[str, str] = {}
        self._contents: dict[str, str] = {}
        self._responses: dict[str, list[tuple[str, str]]] = {}

    def of(self, value: Any, *, in_training: bool = False) -> Any:
        """Plain data that stands for an option's value, with files and code by their content."""
        if isinstance(value, Corpus):
            return self._corpus(value)
        if isinstance(value, Responses):
            return self.responses(value)
        if isinstance(value, BaseModel):
            fields = type(value).model_fields
            options = {
                key: self.of(member, in_training=in_training)
                for key, member in value
                if not (in_training and AfterTraining in fields[key].metadata)
            }
            if not isinstance(value, Component):
                return options
            responses = self.responses(value) if isinstance(value, Degradation) else []
            return [value.name, options, self.of_class(type(value)), responses]
        if isinstance(value, Mapping):
            return [[str(k), self.of(v, in_training=in_training)] for k, v in value.items()]
        if isinstance(value, list | tuple):
            return [self.of(member, in_training=in_training) for member in value]
        return self.path(value) if isinstance(value, Path) else to_jsonable_python(value)

    def of_class(self, cls: type) -> str:
        """The digest of a class's code."""
        if cls not in self.code:
            self.code[cls] = code_digest(cls)
        return self.code[cls]

    def path(self, path: Path) -> str:
        """The content of a file, or the names and content of all files in a folder."""
        if str(path) not in self._files:
            try:
                if path.is_dir():
                    files = sorted(file for file in path.rglob("*") if file.is_file())
                    found = digest([[str(f.relative_to(path)), self.path(f)] for f in files])
                elif path.is_file():
                    found = file_digest(path)
                else:
                    raise AnechoicError(f"{path}: no such file or folder")
            except OSError as error:
                raise AnechoicError(f"{path}: {error.strerror}") from None
            self._files[str(path)] = found
        return self._files[str(path)]

    def audio(self, utterance: Utterance) -> str:
        """An utterance's sound, whatever it is called."""
        if isinstance(utterance.audio, np.ndarray):
            return _samples(utterance.audio)
        return f"{self.path(utterance.audio)} {utterance.start} {utterance.end}"

    def utterances(self, utterances: Iterable[Utterance]) -> str:
        """Utterances in their order, with the code that reads them."""
        described = [[each.id, each.speaker, each.words, self.audio(each)] for each in utterances]
        return digest(described, self.of_class(Utterance))

    def responses(self, source: Responses | Degradation) -> list[tuple[str, str]]:
        """The content and the id of each impulse response in `source`."""
        if isinstance(source, Degradation):
            sets = [each for each in components_in(source) if isinstance(each, Responses)]
            if sets:
                return [response for each in sets for response in self.responses(each)]
        key = json.dumps([source.kind, source.spec()])
        if key not in self._responses:
            load = source.load if isinstance(source, Responses) else source.impulse_responses
            self._responses[key] = [(_samples(each.samples), each.id) for each in load(self.data)]
        return self._responses[key]

    def _corpus(self, corpus: Corpus) -> str:
        key = json.dumps(corpus.spec())
        if key not in self._contents:
            self._contents[key] = self.utterances(corpus.utterances(self.data))
        return self._contents[key]


def _samples(samples: Samples) -> str:
    return hashlib.sha256(np.ascontiguousarray(samples)).hexdigest()
