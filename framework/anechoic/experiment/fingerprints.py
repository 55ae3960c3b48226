"""Keys for components and data: equal exactly when the work would be the same."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from anechoic.audio import Samples
from anechoic.component import AfterTraining, Component, components_in
from anechoic.contracts.data import Corpus, Degradation, Responses, Utterance
from anechoic.errors import AnechoicError
from anechoic.experiment.cache import Cache, digest
from anechoic.experiment.code import Code, read_code
from anechoic.files import file_digest, files_in


class Fingerprints:
    """Reads each file once in a run. It travels to the workers with what it has learnt."""

    def __init__(self, data: Path, cache: Cache) -> None:
        self.data, self.cache = data, cache
        self.code: dict[type, Code] = {}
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
            responses = self.responses(value) if isinstance(value, Degradation) else []
            return [self._as_written(value, in_training=in_training), responses]
        if isinstance(value, Mapping):
            return [[str(k), self.of(v, in_training=in_training)] for k, v in value.items()]
        if isinstance(value, list | tuple):
            return [self.of(member, in_training=in_training) for member in value]
        if isinstance(value, set | frozenset):  # Their order differs between processes.
            return sorted(digest(self.of(member)) for member in value)
        return self.path(value) if isinstance(value, Path) else to_jsonable_python(value)

    def of_class(self, cls: type) -> Code:
        """The code of a class."""
        if cls not in self.code:
            self.code[cls] = read_code(cls)
        return self.code[cls]

    def path(self, path: Path) -> str:
        """The content of a file, or the names and content of all files in a folder."""
        if str(path) not in self._files:
            try:
                if path.is_dir():
                    files = [file for file in files_in(path, hidden=True) if file.is_file()]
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

            def listed() -> bytes:
                return json.dumps([(_samples(r.samples), r.id) for r in load(self.data)]).encode()

            generated = isinstance(source, Responses) and source.generated
            self._responses[key] = json.loads(self._once(source, listed) if generated else listed())
        return self._responses[key]

    def read(self, corpus: Corpus) -> Sequence[Utterance]:
        """A corpus's utterances. One that is generated comes from the cache."""
        if corpus.generated:
            return _unpacked(self._once(corpus, lambda: _packed(corpus.utterances(self.data))))
        return corpus.utterances(self.data)

    def _corpus(self, corpus: Corpus) -> str:
        key = json.dumps(corpus.spec())
        if key not in self._contents:
            self._contents[key] = self.utterances(self.read(corpus))
        return self._contents[key]

    def _as_written(self, model: BaseModel, *, in_training: bool = False) -> Any:
        fields = type(model).model_fields
        options = {
            key: self.of(member, in_training=in_training)
            for key, member in model
            if not (in_training and AfterTraining in fields[key].metadata)
        }
        is_component = isinstance(model, Component)
        return [options, self.of_class(type(model))] if is_component else options

    def _once(self, source: Component, make: Callable[[], bytes]) -> bytes:
        return self.cache.remember("data", digest(self._as_written(source)), make)


def _packed(utterances: Sequence[Utterance]) -> bytes:
    labels = json.dumps([(each.id, each.speaker, each.words) for each in utterances])
    np.savez(buffer := io.BytesIO(), *(each.load() for each in utterances), labels=labels)
    return buffer.getvalue()


def _unpacked(packed: bytes) -> list[Utterance]:
    with np.load(io.BytesIO(packed)) as arrays:
        return [
            Utterance(id, speaker, arrays[f"arr_{place}"], None if words is None else tuple(words))
            for place, (id, speaker, words) in enumerate(json.loads(arrays["labels"].item()))
        ]


def _samples(samples: Samples) -> str:
    return hashlib.sha256(np.ascontiguousarray(samples).data).hexdigest()
