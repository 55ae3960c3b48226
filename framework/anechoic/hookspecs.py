"""The hooks through which a plugin offers its components: one per kind."""

from collections.abc import Sequence

import pluggy

from anechoic.component import Component
from anechoic.contracts.data import Corpus, Degradation, Responses
from anechoic.contracts.enhancement import Enhancer
from anechoic.contracts.recognition import AcousticModel, Features, Solver
from anechoic.contracts.rooms import RoomModel
from anechoic.contracts.scoring import Metric

hookspec = pluggy.HookspecMarker("anechoic")
hookimpl = pluggy.HookimplMarker("anechoic")

HOOKS: dict[type[Component], str] = {
    Features: "anechoic_features",
    Enhancer: "anechoic_enhancers",
    AcousticModel: "anechoic_acoustic_models",
    RoomModel: "anechoic_room_models",
    Solver: "anechoic_solvers",
    Corpus: "anechoic_corpora",
    Responses: "anechoic_responses",
    Degradation: "anechoic_degradations",
    Metric: "anechoic_metrics",
}


@hookspec
def anechoic_features() -> Sequence[type[Features]]:
    """Return the plugin's subclasses of `Features`."""
    return ()


@hookspec
def anechoic_enhancers() -> Sequence[type[Enhancer]]:
    """Return the plugin's subclasses of `Enhancer`."""
    return ()


@hookspec
def anechoic_acoustic_models() -> Sequence[type[AcousticModel]]:
    """Return the plugin's subclasses of `AcousticModel`."""
    return ()


@hookspec
def anechoic_room_models() -> Sequence[type[RoomModel]]:
    """Return the plugin's subclasses of `RoomModel`."""
    return ()


@hookspec
def anechoic_solvers() -> Sequence[type[Solver]]:
    """Return the plugin's subclasses of `Solver`."""
    return ()


@hookspec
def anechoic_corpora() -> Sequence[type[Corpus]]:
    """Return the plugin's subclasses of `Corpus`."""
    return ()


@hookspec
def anechoic_responses() -> Sequence[type[Responses]]:
    """Return the plugin's subclasses of `Responses`."""
    return ()


@hookspec
def anechoic_degradations() -> Sequence[type[Degradation]]:
    """Return the plugin's subclasses of `Degradation`."""
    return ()


@hookspec
def anechoic_metrics() -> Sequence[type[Metric]]:
    """Return the plugin's subclasses of `Metric`."""
    return ()
