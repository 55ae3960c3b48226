import json
import pickle
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from anechoic import AcousticModel, AnechoicError, Enhancer, Model, load_model

PARAMETERS = {
    "means": np.arange(6, dtype=np.float32).reshape(2, 3),
    "words": np.array(["zwölf", "1/2"]),
    "nested": {"a/b": np.array(-np.inf), "empty": {}},
}


def save(path, parameters=PARAMETERS):
    Model(Enhancer.create("none"), parameters).save(path)
    return path


def rewrite(path, header=None, **changes):
    with np.load(path) as archive:
        content = dict(archive)
    content["__header__"] = json.dumps(json.loads(content["__header__"].item()) | (header or {}))
    np.savez(path, **{k: v for k, v in (content | changes).items() if v is not None})
    return path


def test_format_1_stays_readable():
    model = load_model(Path(__file__).with_name("format-1.npz"), Enhancer)
    assert model.component.name == "none"
    np.testing.assert_equal(model.parameters, PARAMETERS)
    np.testing.assert_equal(pickle.loads(pickle.dumps(model.parameters)), PARAMETERS)


def test_any_parameters_come_back_as_they_were(tmp_path):
    leaves = arrays.arrays(
        st.sampled_from(["f2", "f8", "i4", "?", "U3"]).map(np.dtype),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
        elements={"allow_nan": False},
    )
    keys = st.text(min_size=1, max_size=4) | st.sampled_from(["file", "a/b", "%2F", "x.npy"])

    @given(st.dictionaries(keys, leaves | st.dictionaries(keys, leaves, max_size=2), max_size=3))
    def check(parameters):
        loaded = load_model(save(tmp_path / "m.npz", parameters), Enhancer).parameters
        np.testing.assert_equal(loaded, parameters)

    check()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"header": {"format": 2}}, "format 2.*upgrade"),
        ({"header": {"component": {"name": "pof"}}}, "changed after"),
        ({"means": None}, "means is missing"),
        ({"means": np.zeros(6, np.float32)}, r"means is float32\[6\], not float32\[2, 3\]"),
        ({"means": np.full((2, 3), np.nan, np.float32)}, "changed after"),
        ({"means": np.array([print], object)}, "damaged"),
        ({"__header__": None}, "not a model"),
        ({"__header__": "[" * 100_000}, "damaged"),
    ],
)
def test_an_altered_file_is_refused(tmp_path, changes, cause):
    with pytest.raises(AnechoicError, match=rf"m\.npz: .*{cause}"):
        load_model(rewrite(save(tmp_path / "m.npz"), **changes), Enhancer)


def test_a_model_of_another_kind_is_refused(tmp_path):
    with pytest.raises(AnechoicError, match="enhancer, not acoustic model"):
        load_model(save(tmp_path / "m.npz"), AcousticModel)


def test_a_model_of_a_missing_plugin_names_it(tmp_path):
    class Private(type(Enhancer.create("none"))):
        name = "private"

    Model(Private(), {}).save(tmp_path / "m.npz")
    with pytest.raises(AnechoicError, match=r"installed plugins.*'private'"):
        load_model(tmp_path / "m.npz", Enhancer)


def test_an_array_that_a_component_misses_is_named_with_its_file(tmp_path):
    parameters = load_model(save(tmp_path / "m.npz"), Enhancer).parameters
    with pytest.raises(AnechoicError, match=r"^[^'\"]*m\.npz: lacks the array variances"):
        parameters["nested"]["variances"]


@pytest.mark.parametrize("value", [np.array([np.nan]), None])
def test_what_could_not_be_used_is_not_saved(tmp_path, value):
    with pytest.raises(AnechoicError, match="parameter bad"):
        save(tmp_path / "m.npz", {"bad": value})
    assert not list(tmp_path.iterdir())


def test_a_file_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    path = save(tmp_path / "m.npz")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("big.npy", b"")
        archive.getinfo("big.npy").file_size = 3 << 30
    started = time.process_time()
    with pytest.raises(AnechoicError, match="3072 MB; the limit"):
        load_model(path, Enhancer)
    assert time.process_time() - started < 2


def test_damaged_bytes_give_the_same_model_or_an_error(tmp_path):
    path = save(tmp_path / "m.npz")
    intact = path.read_bytes()
    places = st.integers(0, len(intact) - 1)

    @given(st.dictionaries(places, st.integers(0, 255), max_size=3), st.none() | places)
    def check(changes, cut):
        path.write_bytes(bytes(changes.get(i, byte) for i, byte in enumerate(intact[:cut])))
        try:
            model = load_model(path, Enhancer)
        except AnechoicError:
            return
        np.testing.assert_equal(model.parameters, PARAMETERS)

    check()
