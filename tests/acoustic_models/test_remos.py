import contextlib
import gc
import tracemalloc

import jiwer
import numpy as np
import pytest
import soxr
from scipy.special import logsumexp

import anechoic
from anechoic import AcousticModel, AnechoicError, Corpus, Features, Solver
from anechoic.testing import toys
from anechoic_plugins.acoustic_models.hmm import WordModels
from anechoic_plugins.solvers.april_linear import AprilLinear

LOGMEL = Features.create("logmel")
SAID = toys.utterance(102)
HEARD = toys.reverberate(SAID.load())


class Grid(Solver):
    """A stranger's solver, in plain NumPy."""

    name = "test-grid"

    def solve(self, mean_u, var_u, mean_v, var_v):
        t = np.linspace(-12, 12, 49)[:, None, None]
        u, v = -np.logaddexp(0, -t), -np.logaddexp(0, t)
        best = ((u - mean_u) ** 2 / var_u + (v - mean_v) ** 2 / var_v).argmin(axis=0)
        return u.ravel()[best], v.ravel()[best]


class GridPlugin:
    @anechoic.hookimpl
    def anechoic_solvers(self):
        return [Grid]


def texts(words):
    return tuple(word.text for word in words)


def slow_decode(models, room, solver, frames, word_penalty):
    """The paper's search as it is written: each state keeps its path's whole clean history."""
    lexicon, mixtures = models.lexicon, models.mixtures
    ends = np.cumsum(lexicon.lengths) - 1
    costs = dict(zip(ends - lexicon.lengths + 1, [0] + [word_penalty] * len(ends), strict=False))
    stay, leave = np.log(lexicon.self_loops), np.log1p(-lexicon.self_loops)
    paths = {}
    for x in frames:
        before, paths = paths, {}
        for state in range(len(stay)):
            sources = ends if state in costs else [state - 1]
            ways = [(before[s][0] + leave[s], *before[s][1:]) for s in sources if s in before]
            if not before and state in costs:
                ways = [(0, [], np.zeros((0, len(x))))]
            ways = [(way[0] - costs.get(state, 0), *way[1:]) for way in ways]
            if state in before:
                ways.append((before[state][0] + stay[state], *before[state][1:]))
            if not ways:
                continue
            score, states, clean = max(ways, key=lambda way: way[0])
            recent = clean[::-1][: len(room.tail)]
            echo = (room.tail[: len(recent)] * np.exp(recent)).sum(axis=0) + LOGMEL.floor_energy
            mean, variance = mixtures.means[state], mixtures.variances[state]
            mean_u, var_u = mean + room.direct_mean - x, variance + room.direct_var
            mean_v, var_v = room.correction_mean + np.log(echo) - x, room.correction_var
            u, v = solver.solve(*np.array(np.broadcast_arrays(mean_u, var_u, mean_v, var_v)))
            cost = (u - mean_u) ** 2 / var_u + (v - mean_v) ** 2 / var_v + np.log(var_u * var_v)
            each = mixtures.log_weights[state] - cost.sum(axis=1) / 2
            estimate = np.exp(each - logsumexp(each)) @ (mean + variance * (u - mean_u) / var_u)
            paths[state] = score + logsumexp(each), [*states, state], np.vstack([clean, estimate])
    return max((paths[end][0] + leave[end], paths[end][1]) for end in ends)[1]


@pytest.mark.parametrize(("solver", "gaussians"), [("april-5", 1), ("exact", 2)])
def test_the_decoder_finds_the_path_of_a_slow_obvious_one(training, solver, gaussians):
    options = {"solver": solver, "gaussians": gaussians, "states": 5}
    model = AcousticModel.create("remos", **options, beam=1e9, exact_delays=100, word_penalty=3)
    parameters, samples = training.fit(model), HEARD[:20_000]
    models = WordModels.load(parameters["clean"])
    room = model.room.reverberation(parameters["room"], LOGMEL, samples)
    states = slow_decode(models, room, model.solver, LOGMEL.extract(samples), 3)
    expected = models.lexicon.loop(0).words(np.array(states))
    assert len(expected) >= 2
    assert model.recognizer(parameters).recognize([samples]) == [expected]


def test_pruning_and_the_short_history_keep_the_words_and_their_times(trained):
    [fast] = trained("remos").recognize([HEARD])
    [full] = trained("remos", beam=1e9, exact_delays=100).recognize([HEARD])
    assert texts(fast) == texts(full) == SAID.words
    np.testing.assert_allclose([w.end for w in fast], [w.end for w in full], atol=0.021)


@pytest.mark.parametrize("name", ["remos", "remos-plus"])
def test_many_signals_of_any_length_give_what_each_gives_alone(trained, name):
    recognizer = trained(name)
    lengths = [0, 399, 400, 600, *np.random.default_rng(0).integers(1000, len(HEARD), 12), 0]
    signals = [HEARD[:length] for length in lengths]
    assert recognizer.recognize(signals) == [recognizer.recognize([s])[0] for s in signals]
    assert recognizer.recognize([]) == []


def test_settling_a_long_signal_on_the_way_changes_nothing(trained, monkeypatch):
    recognizer, samples = trained("remos-plus"), np.tile(HEARD, 3)
    results = []
    for frames in (10**6, 151):
        monkeypatch.setattr("anechoic_plugins.acoustic_models.remos.recognizer._PATIENCE", frames)
        results.append((recognizer.recognize([samples]), recognizer.clean_features([samples])))
    np.testing.assert_equal(*results)


def test_a_solver_may_keep_the_problems_that_it_is_given(trained, monkeypatch):
    kept, solve = [], Grid.solve
    monkeypatch.setattr(Grid, "solve", lambda s, *a: kept.append((a, np.copy(a))) or solve(s, *a))
    trained("remos", solver=Grid(), beam=60).recognize([HEARD[:8000]])
    assert len(kept) == len(LOGMEL.extract(HEARD[:8000]))
    np.testing.assert_equal(*zip(*((np.array(arrays), copy) for arrays, copy in kept), strict=True))


@pytest.mark.parametrize("fault", [None, lambda u: u * np.nan, lambda u: 1 / 0])
def test_the_compiled_search_frees_its_arrays(trained, monkeypatch, fault):
    if fault:
        monkeypatch.setattr(AprilLinear, "solve", lambda _, u, *others: (fault(u), u))
    recognizer, sizes = trained("remos-plus"), []
    for tries in (1, 10, 10):
        for _ in range(tries):
            with pytest.raises(AnechoicError) if fault else contextlib.nullcontext():
                recognizer.recognize([HEARD])
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.start()
    tracemalloc.stop()
    assert 0 < sizes[2] < sizes[1] + 20_000


def test_the_clean_estimate_is_nearer_to_the_clean_features_than_the_input(trained):
    clean, [estimate] = LOGMEL.extract(SAID.load()), trained("remos").clean_features([HEARD])
    assert np.square(estimate - clean).mean() < np.square(LOGMEL.extract(HEARD) - clean).mean() / 4


def test_the_noise_term_keeps_noise_out_of_the_clean_estimate(trained):
    noisy = np.random.default_rng(0).normal(HEARD, 0.003).astype(np.float32)
    clean = LOGMEL.extract(SAID.load())
    without, with_term = (
        np.var(trained("remos", noise=noise).clean_features([noisy])[0] - clean)
        for noise in (False, True)
    )
    assert with_term < without / 1.5


def test_the_microphone_term_undoes_a_tilt(trained):
    tilted = np.convolve(HEARD, [1, -0.95], "same").astype(np.float32)
    moves = {}
    for microphone in (False, True):
        plain, coloured = trained("remos", microphone=microphone).clean_features([HEARD, tilted])
        moves[microphone] = np.var((coloured - plain).mean(axis=0))
    assert moves[True] < moves[False] / 3


def test_the_bundled_model_hears_real_digits_at_8_khz_between_digital_silence(data, digits):
    said = [u for u in Corpus.create("an4").utterances(data) if set(u.words) <= digits][:25]
    narrow = [np.pad(soxr.resample(u.load(), 16000, 8000), 16000) for u in said]
    heard = [anechoic.recognize(samples, 8000, model="remos-plus").text for samples in narrow]
    assert jiwer.wer([" ".join(u.words) for u in said], heard) < 0.06


@pytest.mark.parametrize("name", ["remos", "remos-plus"])
def test_a_numpy_solver_from_outside_decodes_like_the_built_in_ones(trained, name, fresh_registry):
    anechoic.register(GridPlugin())
    [words] = trained(name, solver="test-grid", beam=60).recognize([HEARD])
    assert texts(words) == SAID.words


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "mfcc"}, "cepstra go into `second_pass`"),
        ({"second_pass": {"features": {"name": "mfcc", "bands": 30}}}, "equal `bands`"),
    ],
)
def test_features_that_cannot_work_are_refused_at_once(options, message):
    with pytest.raises(AnechoicError, match=message):
        AcousticModel.create("remos", **options)


def test_word_models_for_other_features_are_refused(training):
    parameters = training.fit(AcousticModel.create("remos"))
    other = AcousticModel.create("remos", features={"name": "logmel", "bands": 30}, room="blind")
    with pytest.raises(AnechoicError, match="24 bands"):
        other.recognizer(parameters).recognize([HEARD])


def test_bundled_models_are_not_passed_off_as_others():
    with pytest.raises(AnechoicError, match="default word models only"):
        AcousticModel.create("remos", gaussians=2).bundled()
    unmeasured = AcousticModel.create("remos")
    with pytest.raises(AnechoicError, match="needs `files`"):
        unmeasured.recognizer(unmeasured.bundled()).recognize([HEARD])


def test_on_real_speech_remos_beats_retraining_which_beats_nothing(data):
    systems = ["clean-hmm", "reverberant-hmm", "remos-april-5"]
    results = anechoic.run(
        "remos-paper",
        ["data.test_folds=[1]"],
        data=data,
        systems=systems,
        conditions=["lecture"],
        jobs=1,
    )
    clean, retrained, remos = (results.value(system, "lecture", "wer") for system in systems)
    assert clean > retrained > remos
    assert remos < 25
