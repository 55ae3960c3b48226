"""Refuses a test that training has already seen a part of."""

from typing import Any

from anechoic.component import components_in
from anechoic.contracts.data import Degradation, Responses
from anechoic.errors import AnechoicError
from anechoic.experiment.fingerprints import Fingerprints
from anechoic.experiment.splitting import Fold
from anechoic.recipe import Data


def refuse_shared_speech(fold: Fold, data: Data, fingerprints: Fingerprints) -> None:
    """Raise if a speaker or a recording is both in a fold's training and in its test."""
    cure = "keep them apart, or write `allow_leaks: [speakers]`"
    if data.split == "speakers":
        shared = {each.speaker for each in fold.training} & {item.speaker for item in fold.test}
        if shared:
            raise AnechoicError(f"the speaker {min(shared)} is in both training and test: {cure}")
    heard = {fingerprints.audio(each): each.id for each in fold.training}
    for part in (part for item in fold.test for part in item.parts):
        if twin := heard.get(fingerprints.audio(part)):
            raise AnechoicError(
                f"{part.id} in the test is the same audio as {twin} in training: {cure}"
            )


def refuse_shared_responses(
    condition: str, owner: str, known: Any, test: Any, fingerprints: Fingerprints
) -> None:
    """Raise if an impulse response of the `test` degradations is among the `known` components."""
    if not (trained := _responses(known, fingerprints)):
        return
    for content, name in _responses(test, fingerprints).items():
        if content in trained:
            raise AnechoicError(
                f"{condition}: the impulse response {name} is in both its `test` and {owner}:"
                " keep them apart, or write `allow_leaks: [responses]`"
            )


def _responses(part: Any, fingerprints: Fingerprints) -> dict[str, str]:
    sources = (each for each in components_in(part) if isinstance(each, Responses | Degradation))
    return dict(response for each in sources for response in fingerprints.responses(each))
