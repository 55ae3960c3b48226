import dataclasses
import functools

import pytest

from anechoic import AcousticModel, Training
from anechoic.testing import toys


@dataclasses.dataclass(frozen=True, eq=False)
class RememberingTraining(Training):
    @functools.cache  # noqa: B019
    def fit(self, component):
        return component.fit(self)


@pytest.fixture(scope="session")
def training():
    """Toy speech and a toy room."""
    return RememberingTraining(**vars(toys.training()))


@pytest.fixture
def trained(training):
    """Make the recogniser of an acoustic model that was trained on the toy speech."""

    def recognizer(name, **options):
        model = AcousticModel.create(name, **options)
        return model.recognizer(training.fit(model))

    return recognizer
