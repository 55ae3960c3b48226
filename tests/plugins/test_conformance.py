"""Every built-in passes the suite of its kind, and a component with a fault does not."""

import dataclasses
import json
import os

import numpy as np
import pytest
import soundfile

import anechoic
from anechoic import Solver
from anechoic.hookspecs import HOOKS
from anechoic.registry import registry
from anechoic.testing import assert_conforms, check, toys

BUILT_IN = {
    f"{offer.component.kind}/{offer.component.name}": offer.component
    for offer in registry().offers()
    if offer.component.__module__.startswith("anechoic_plugins.")
}
DOWNLOAD = {"acoustic_model/whisper", "corpus/piper"}
PARAMETERS = {"enhancer/filter": {"coloration": np.linspace(-6, 6, 513, dtype=np.float32)}}
NEED_REAL_DATA = {"corpus/an4", "corpus/librispeech", "responses/air", "responses/devices"}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """The options that have no default, and some that keep the checks quick."""
    folder = tmp_path_factory.mktemp("toys")
    speech, rooms, kaldi = (folder / name for name in ("speech", "rooms", "kaldi"))
    for path in (speech / "ann", rooms, kaldi):
        path.mkdir(parents=True)
    soundfile.write(speech / "ann/toy.wav", toys.speech(), 16_000)
    (speech / "ann/toy.txt").write_text("why you")
    soundfile.write(rooms / "room.wav", toys.response(), 16_000, "FLOAT")
    (folder / "list.csv").write_text("audio,words,speaker\nspeech/ann/toy.wav,why you,ann\n")
    (kaldi / "wav.scp").write_text(f"toy {speech / 'ann/toy.wav'}\n")
    (kaldi / "text").write_text("toy why you\n")
    (kaldi / "utt2spk").write_text("toy ann\n")
    return {
        "corpus/folder": {"path": speech},
        "corpus/kaldi": {"path": kaldi},
        "corpus/manifest": {"path": folder / "list.csv"},
        "corpus/piper": {"pronunciations": {"why": ["wˈaɪ"]}, "voices": {"en_US-john-medium": 2}},
        "corpus/synthetic": {"speakers": 2, "per_speaker": 2},
        "degradation/convolve": {"responses": {"name": "folder", "path": rooms}},
        "degradation/noise": {"snr": 10},
        "degradation/re-recorded": {"path": speech / "ann"},
        "enhancer/chain": {"steps": ["late-suppression", "pof"]},
        "responses/air": {"room": "booth"},
        "responses/folder": {"path": rooms},
        "room_model/t60": {"seconds": 0.5},
    }


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_conforms(name, options, request):
    if name in DOWNLOAD and not os.environ.get("ANECHOIC_TEST_DOWNLOADS"):
        pytest.skip("downloads a model, and is slow: set ANECHOIC_TEST_DOWNLOADS=1")
    data = request.getfixturevalue("data") if name in NEED_REAL_DATA else None
    component = BUILT_IN[name](**options.get(name, {}))
    try:
        if getattr(component, "learns", False) and name != "acoustic_model/hmm":
            component.bundled()  # Without them, the suite would train it for minutes.
        assert_conforms(component, parameters=PARAMETERS.get(name), data=data)
    except anechoic.MissingExtraError as error:
        pytest.skip(str(error))


class Late(anechoic.Correction):
    def apply(self, recording):
        return (np.roll(block, 160, axis=0) for block in recording.blocks())


class Mono(anechoic.Correction):
    def apply(self, recording):
        return (block[:, :1] for block in recording.blocks())


class Chatty(anechoic.Recognizer):
    vocabulary = ("why",)

    def recognize(self, signals):
        return [[anechoic.Word("why", 0, 0)] for _ in signals]


def shift(mean_u, mean_v):
    excess = np.logaddexp(mean_u, mean_v)
    return mean_u - excess, mean_v - excess


def exact(*arrays):
    return Solver.create("exact").solve(*arrays)


def overwriting(self, mean_u, *others):
    mean_u[:], v = exact(mean_u, *others)
    return mean_u, v


def negative_tail(self, parameters, features, samples):
    model = anechoic.RoomModel.create("t60", seconds=0.5).reverberation({}, features, samples)
    return dataclasses.replace(model, tail=-model.tail)


TWINS = [anechoic.Utterance("a", "ann", toys.silence())] * 2
FAULTS = [
    (Solver, lambda _, mu, vu, mv, vv: (mu, mv), "within ln 2"),
    (Solver, lambda _, mu, vu, mv, vv: shift(mu, mv), "less certain one gives way"),
    (Solver, lambda _, mu, vu, mv, vv: shift(mu.T, mv.T), "shape (24, 1), not (1, 24)"),
    (Solver, lambda _, mu, vu, mv, vv: (mu * np.nan, mv), "NaN"),
    (Solver, lambda _, mu, vu, mv, vv: exact(mu, vu, mv, vv * len(vv)), "depend on the others"),
    (Solver, lambda *_: 1 / 0, "ZeroDivisionError at test_conformance.py"),
    (Solver, overwriting, "wrote into its input"),
    (anechoic.Features, lambda _, samples: samples[::80, None], "frames, not about"),
    (anechoic.Enhancer, lambda *_: Late(), "+10.0 ms late"),
    (anechoic.Enhancer, lambda *_: Mono(), "not (any, 2)"),
    (anechoic.AcousticModel, lambda *_: Chatty(), "give no words"),
    (anechoic.AcousticModel, lambda *_: Chatty(), "Trained on three toy words"),
    (anechoic.RoomModel, negative_tail, "negative energy"),
    (anechoic.Corpus, lambda *_: TWINS, "'a' occurs 2 times"),
    (anechoic.Responses, lambda *_: [anechoic.Response("a", toys.silence())], "a is silent"),
    (anechoic.Degradation, lambda _, x, draw: x * np.random.default_rng().random(), "another"),
    (anechoic.Degradation, lambda _, x, draw: x[1:], "shape"),
    (anechoic.Metric, lambda _, trial: anechoic.Score(len(trial.hypothesis) * -1), "perfect="),
    (anechoic.Metric, lambda _, trial: anechoic.Score(np.nan), "None means undefined"),
]


def component_with(kind, method):
    [name] = kind.__abstractmethods__
    namespace = {"name": "mine", name: method, "__module__": __name__}
    if kind is anechoic.AcousticModel:
        namespace["fit"] = lambda self, training: {}
    component = type(kind)("Mine", (kind,), namespace)
    hook = anechoic.hookimpl(lambda: [component])
    anechoic.register(type("Plugin", (), {HOOKS[kind]: hook}))
    return component()


@pytest.mark.usefixtures("fresh_registry")
@pytest.mark.parametrize(("kind", "method", "complaint"), FAULTS)
def test_a_fault_is_found(kind, method, complaint):
    with pytest.raises(AssertionError, match="mine breaks its contract") as failure:
        assert_conforms(component_with(kind, method))
    assert complaint in str(failure.value)


@pytest.mark.usefixtures("fresh_registry")
def test_a_sound_outsider_passes_every_rule():
    outcomes = check(component_with(Solver, lambda _, *arrays: exact(*arrays)))
    assert {outcome.status for outcome in outcomes} == {"passed"}


@pytest.mark.usefixtures("fresh_registry")
def test_the_command_fails_for_a_broken_solver(cli):
    component_with(Solver, FAULTS[0][1])
    ending = cli("plugins", "--check", "mine")
    assert ending.returncode == 1
    assert "FAILED   The solution is within ln 2" in ending.stdout


def test_the_command_takes_options_as_a_run_takes_overrides(cli):
    options = "--set", "snr=[1e1, 5]", "--set", "snr.1=20"
    ending = cli("plugins", "--check", "noise", *options, "--json")
    assert json.loads(ending.stdout)["conforms"] is True


def test_the_command_checks_a_saved_model(cli, tmp_path):
    saved = anechoic.Model(anechoic.Enhancer.create("filter"), PARAMETERS["enhancer/filter"])
    saved.save(file := tmp_path / "filter.npz")
    assert cli("plugins", "--check", "filter", "--model", file).returncode == 0
    assert cli("plugins", "--check", "filter").returncode == 1
    assert "holds filter, not pof" in cli("plugins", "--check", "pof", "--model", file).stderr
