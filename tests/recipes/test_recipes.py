import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from anechoic import AnechoicError, Model
from anechoic.recipe import Condition, Data, Recipe, System, built_in_recipes, load_recipe

RECIPE = """\
description: Café commands
data:
  corpus: {name: manifest, path: speech/list.csv}
  words: [no, on, off, yes, null]
  test_speakers: [010, 1e3]
conditions:
  noisy:
    test:
      - {name: noise, snr: 20}
systems:
  base:
    model:
      name: hmm
      variance_floor: 1e-3
"""


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")

    def write(content=RECIPE, name="recipe.yaml"):
        (path := folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def test_a_scalar_means_what_its_option_takes(write):
    recipe = load_recipe(write())
    assert recipe.systems["base"].model.variance_floor == 0.001
    assert recipe.data.words == ("no", "on", "off", "yes", "null")
    assert recipe.data.test_speakers == ("010", "1e3")


@pytest.mark.parametrize(
    "saved",
    [
        RECIPE.encode("utf-8-sig"),
        RECIPE.encode("utf-16"),
        RECIPE.replace("\n", "\r\n"),
        RECIPE.replace("\n", "  \n\n"),
        f"---\n{RECIPE}...\n",
        f"{RECIPE}---\n",
        RECIPE.replace("  ", "    "),
    ],
    ids=["bom", "utf-16", "crlf", "spaces", "document", "empty document", "wider"],
)
def test_the_way_of_saving_changes_nothing(write, saved):
    assert load_recipe(write(saved)).to_yaml() == load_recipe(write()).to_yaml()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("variance_floor", "varianse_floor", r":14: .*unknown key; try variance_floor"),
        ("name: hmm", "name: hm", r":13: .*unknown acoustic model 'hm'; try hmm"),
        ("systems:", "sistems:", r":10: sistems: unknown key; try systems"),
        ("    model:", "    gird: {}\n    model:", r":12: .*try grid"),
        ("  words:", "  folds: 2\n  folds: 3\n  words:", r":5: folds is given twice; first .*:4"),
        ("snr: 20", "snr: loud", r":9: conditions.noisy.test.0.snr.*number"),
        ("snr: 20", "snr: .nan", r":9: .*snr"),
        ("1e-3", "0,001", r":14: .*number, not '0,001'"),
        ("1e-3", "2", r":14: .*less than or equal to 1"),
        ("      name", "\tname", r":13: .*spaces, not tabs"),
        ("description", "```yaml\ndescription", r":1: .*remove the lines that start with ```"),
        ("  words: ", "  words:\xa0", r":5: .*line 4.*no-break spaces"),
        ("1e-3\n", "1e-3\n\xa0\xa0\xa0\xa0seed: 1", r":15: .*no-break spaces"),
        (" 1e-3", "", r":14: .*variance_floor: has no value"),
        ("snr: 20}", "snr: 20", r":10: not valid YAML.*from line 9"),
        ("Café commands", "!!python/object/apply:os.getcwd []", r":1: the tag .* is not allowed"),
        ("description: Café commands", "base: bass", r":1: base: no system .* try base"),
        ("description: Café commands", "format: 2", r":1: format: .*upgrade anechoic"),
        ("description: Café commands", "extends: recipe.yaml", r":1: .*in a circle"),
        ("description: Café commands", "plugins: own.py", r":1: .*pass --allow-code"),
        ("    model:", "    conditions: nosy\n    model:", r":11: .*no condition .* try noisy"),
        ("    model:", "    grid: {model.stats: [3]}\n    model:", r":12: .*try states"),
        ("    model:", "    grid: {model.states: 3}\n    model:", r":12: .*must be a list"),
        ("systems:", "extends: demo\nsystems:\n  pfo: null", r":12: no system is called pfo"),
        ("systems:", "---\nsystems:", r": holds several documents"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(write, cli, old, new, message):
    path = write(RECIPE.replace(old, new))
    done = cli("run", path)
    assert done.returncode == 1
    assert re.match(f"error: {re.escape(str(path))}{message}", done.stderr)


def test_a_file_that_is_no_recipe_is_named(write, cli):
    for path, message in [
        (write(RECIPE.encode("cp1252"), "ansi.yaml"), "save it as UTF-8"),
        (write("", "empty.yaml"), "expected `data:` and `systems:`"),
        (write().parent, "cannot read this recipe"),
        ("dem", "try demo"),
        (write().with_suffix(".yml"), f"try {write()}"),
    ]:
        done = cli("run", path)
        assert done.returncode == 1
        assert str(path) in done.stderr
        assert message in done.stderr


def test_a_recipe_extends_another_and_each_keeps_its_own_folder(write, tmp_path, monkeypatch):
    parent = write()
    child = write(
        "extends: ../recipe.yaml\n"
        "data: {test_speakers: null, test_corpus: {name: folder, path: held}}\n"
        "conditions: {noisy: null, clean: {}}\n"
        "systems: {base: {model: {gaussians: 2}}}",
        "inner/child.yaml",
    )
    monkeypatch.chdir(tmp_path)
    recipe = load_recipe(child)
    assert recipe.data.corpus.path.resolve() == parent.parent / "speech/list.csv"
    assert recipe.data.test_corpus.path == child.parent / "held"
    assert list(recipe.conditions) == ["clean"]
    model = recipe.systems["base"].model
    assert (model.gaussians, model.variance_floor) == (2, 0.001)
    assert load_recipe(child, ["data.corpus.path=a.csv"]).data.corpus.path == tmp_path / "a.csv"


def test_a_condition_can_be_removed_though_a_system_names_it(write):
    overrides = "systems.base.conditions=[noisy, dry]", "conditions.dry={}", "conditions.noisy=null"
    resolved = load_recipe(write(), overrides).only().to_yaml()
    assert load_recipe(write(resolved)).systems["base"].conditions == ("dry",)


def test_overrides_swap_components_and_survive_saving(write):
    overrides = [
        "systems.base.model={name: hmm, features: {name: mfcc}, gaussians: 2}",
        "systems.base.model.word_penalty=0.00001",
        "conditions.noisy.test.0.snr=5",
        "description=a=b",
    ]
    recipe = load_recipe(write(), overrides)
    model = recipe.systems["base"].model
    assert (model.features.name, model.gaussians, model.word_penalty) == ("mfcc", 2, 1e-5)
    assert model.variance_floor == type(model)().variance_floor
    assert recipe.conditions["noisy"].test[0].snr == (5, 5)
    assert load_recipe(write(recipe.to_yaml(), "inner/saved.yaml")) == recipe


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["seed"], "expected KEY=VALUE"),
        (["sed=1"], "the override sed=1: sed: unknown key; try seed"),
        (["conditions.noisy.test.1.snr=5"], "no place in a list of 1"),
        (["systems.bass.model.states=8"], "no system is called bass; try base"),
        (["systems.base.grid={model.states: [4]}", "systems.base.model.states=8"], "would undo"),
    ],
)
def test_a_bad_override_is_refused(write, overrides, message):
    with pytest.raises(AnechoicError, match=message):
        load_recipe(write(), overrides)


def test_a_grid_gives_every_combination(write):
    grid = "{model.features: [logmel, mfcc], model: {states: [4, 8]}}"
    systems = load_recipe(
        write(), [f"systems={{'hmm-{{features}}': {{model: hmm, grid: {grid}}}}}"]
    )
    assert {
        name: (s.model.features.name, s.model.states) for name, s in systems.systems.items()
    } == {
        f"hmm-{features}[states={states}]": (features, states)
        for features in ("logmel", "mfcc")
        for states in (4, 8)
    }


def test_vary_changes_one_thing_at_a_time_and_an_override_reaches_one_entry(write):
    vary = "systems.base.vary={model.states: [4, 8], model.gaussians: [2]}"
    recipe = load_recipe(write(), [vary, "systems.base[states=8].model.gaussians=3"])
    assert {name: (s.model.states, s.model.gaussians) for name, s in recipe.systems.items()} == {
        "base": (16, 1),
        "base[states=4]": (4, 1),
        "base[states=8]": (8, 3),
        "base[gaussians=2]": (16, 2),
    }


def test_anchors_share_settings(write):
    text = RECIPE.replace("    model:", "    model: &m") + "  more: {model: {<<: *m, states: 5}}"
    model = load_recipe(write(text)).systems["more"].model
    assert (model.states, model.variance_floor) == (5, 0.001)


@pytest.mark.parametrize(
    ("part", "saved", "change", "refusal"),
    [
        ("model", "{name: hmm, features: mfcc}", "hmm", None),
        ("model", "hmm", "{word_penalty: 3}", None),
        ("model", "remos", "{solver: exact, room: {name: t60, seconds: 1}}", None),
        (
            "enhancer",
            "{name: chain, steps: [wpe, pof]}",
            "{steps: [{name: wpe, taps: 9}, pof]}",
            None,
        ),
        (
            "enhancer",
            "{name: chain, steps: [wpe, pof]}",
            "{steps: [wpe, mean-log]}",
            "steps.1: pof",
        ),
        ("model", "hmm", "{features: {bands: 30}}", r"model.features.bands: \d+, not 30"),
        ("model", "hmm", "{features: mfcc}", "model.features: logmel, not mfcc"),
        ("model", "hmm", "remos", "model: hmm, not remos"),
        ("model", "{name: remos, room: blind}", "{room: measured}", "room: blind, not measured"),
    ],
)
def test_a_saved_model_keeps_the_options_that_trained_it(write, part, saved, change, refusal):
    trained = load_recipe(write(), [f"systems.base={{{part}: {saved}}}"]).systems["base"]
    Model(getattr(trained, part), {}).save(file := write().with_name("saved.npz"))
    override = f"systems.base={{{part}: {change}, {part}_from: {file}}}"
    if refusal:
        with pytest.raises(AnechoicError, match=f"saved.npz was trained with .*{refusal}"):
            load_recipe(write(), [override])
    else:
        loaded = getattr(load_recipe(write(), [override]).systems["base"], part)
        assert (loaded == getattr(trained, part)) == (change == "hmm")


TEN = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]"
BEYOND_LIMITS = {
    "at most 300,000 values": f"a0: &a0 {TEN}\n"
    + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12)),
    "at most 32 deep": "a: " + "[" * 900,
    "at most 4,000,000 bytes": "#" * 5_000_000,
    "more than 5,000 cells": RECIPE
    + "    grid:\n"
    + "".join(f"      {x}: {TEN}\n" for x in "abcdef"),
    "more than 300,000 values": RECIPE
    + f"    conditions: [{'a, ' * 9000}]\n    grid: {{a: {TEN}, b: {TEN}, c: {TEN}}}",
    "written out": f"data: {{words: [{'a, ' * 9000}]}}\n"
    + f"conditions: {{c: {{grid: {{data.limit: {TEN}, data.clip: {TEN}}}}}}}",
    "may hold at most": f"description: &long {'a' * 1_000_000}\nb: [{'*long, ' * 9000}]",
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_recipe_beyond_a_limit_is_refused_within_a_gigabyte(write):
    files = [write(text, f"large{n}.yaml") for n, text in enumerate(BEYOND_LIMITS.values())]
    script = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
import anechoic
for file in sys.argv[1:]:
    try:
        anechoic.run(file)
    except anechoic.AnechoicError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True)
    for message, line in zip(BEYOND_LIMITS, done.stdout.splitlines(), strict=True):
        assert message in line


@pytest.fixture(scope="module")
def validator():
    from anechoic.recipe.json_schema import json_schema

    jsonschema.Draft202012Validator.check_schema(schema := json_schema())
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("name", built_in_recipes())
def test_a_built_in_recipe_prints_loads_resolves_and_fits_the_schema(name, cli, write, validator):
    assert name in cli("recipes").stdout
    text = cli("recipes", name).stdout
    validator.validate(yaml.safe_load(text))
    recipe = load_recipe(write(text))
    assert load_recipe(write(recipe.to_yaml())).to_yaml() == load_recipe(name).to_yaml()


def test_the_schema_knows_the_installed_components_and_their_options(cli, validator):
    assert json.loads(cli("recipes", "--schema").stdout) == validator.schema

    def accepts(model):
        return validator.is_valid({"systems": {"a": {"model": model}}})

    assert "speakers" in validator.schema["$defs"]["Data"]["properties"]["folds"]["description"]
    assert accepts("hmm")
    assert accepts({"name": "hmm", "states": 8, "features": "mfcc"})
    assert not accepts("hm")
    assert not accepts({"name": "hmm", "stats": 8})
    assert not accepts({"name": "hmm", "features": "hmm"})


def loads_again_or_is_refused(write, text, overrides=()):
    try:
        recipe = load_recipe(write(text), overrides)
    except AnechoicError:
        return
    assert load_recipe(write(recipe.to_yaml())).to_yaml() == recipe.to_yaml()


KEYS = st.sampled_from(
    [
        *("data", "systems", "conditions", "metrics", "base", "extends", "plugins", "versions"),
        *("name", "model", "model_from", "grid", "vary", "sweep", "test", "same", "words"),
        *("features", "states", "path", "0", "1", "<<", "{states}", "model.states", ""),
    ]
)
SCALARS = st.sampled_from(
    [None, True, -1, 2, 1e99, "hmm", "wer", "noise", "demo", "bundled", "~x", "null", " ", "a\nb"]
) | st.text(max_size=4)
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v, max_size=3), max_leaves=5
)
STARTS = ["", "data.", "data.corpus.", "systems.base.", "systems.base.model.", "conditions.noisy."]
OVERRIDES = st.builds(
    lambda start, keys, value: f"{start}{'.'.join(keys)}={json.dumps(value)}",
    st.sampled_from(STARTS),
    st.lists(KEYS, min_size=1, max_size=2),
    VALUES,
)


@settings(max_examples=150)
@given(st.lists(OVERRIDES, min_size=1, max_size=2))
def test_any_override_works_or_is_refused(write, overrides):
    loads_again_or_is_refused(write, RECIPE, overrides)


@settings(max_examples=150)
@given(st.integers(0, len(RECIPE)), st.integers(0, 12), st.text(":-{}[],&*!|>'\"#?~ \n\tax0\0é"))
def test_any_slip_of_the_keyboard_works_or_is_refused(write, start, length, typed):
    loads_again_or_is_refused(write, RECIPE[:start] + typed + RECIPE[start + length :])


MANUAL = (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")


def test_the_manuals_examples_load(write):
    for text in re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL):
        assert len(load_recipe(write(text)).systems) > 3
    for line in re.findall(r"^anechoic run demo (.*=.*)", MANUAL, re.MULTILINE):
        assert load_recipe("demo", shlex.split(line, comments=True)) != load_recipe("demo")


def test_the_manual_names_every_key():
    keys = {key for section in (Recipe, Data, Condition, System) for key in section.model_fields}
    assert {key for key in keys if f"`{key}`" not in MANUAL} == {"sweep", "versions"}


def test_removing_what_is_not_there_is_refused():
    with pytest.raises(AnechoicError, match="no condition is called hal; try hall"):
        load_recipe("demo", ["conditions.hal=null"])
