"""The import rules: the framework knows no plugin, and plugins know only the public names."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import anechoic

ROOT = Path(__file__).parents[1]
PUBLIC = {f"anechoic.{name}" for name in [*anechoic.__all__, "testing"]}


def reached(source):
    """Every dotted name that `source` imports or takes from the module `anechoic`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=0):
                yield from (f"{module}.{alias.name}" for alias in aliases)
            case ast.Attribute(value=ast.Name(id="anechoic"), attr=name):
                yield f"anechoic.{name}"
            case ast.Call(args=[ast.Constant(value=str(name)), *_]) if "import" in ast.unparse(
                node.func
            ):
                yield name


def is_private(name):
    return name.startswith("anechoic.") and ".".join(name.split(".")[:2]) not in PUBLIC


def is_plugin(name):
    return name.split(".")[0] == "anechoic_plugins"


def breaches(folder, forbidden):
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    names = ((file, name) for file in files for name in reached(file.read_bytes()))
    return [f"{file.relative_to(ROOT)}: {name}" for file, name in names if forbidden(name)]


def imported_by(code):
    """The top-level modules that a new interpreter holds after running `code`."""
    script = f"{code}\nimport sys; print(*sys.modules)"
    ending = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ending.returncode, ending.stderr) == (0, "")
    return {name.split(".")[0] for name in ending.stdout.split()}


@pytest.mark.parametrize(
    "source",
    [
        "import anechoic.registry",
        "from anechoic import registry",
        "def f():\n    from anechoic.audio import Samples",
        "anechoic.registry.registry()",
        "importlib.import_module('anechoic.registry')",
    ],
)
def test_a_private_import_is_seen_in_any_form(source):
    assert any(map(is_private, reached(source)))


def test_the_framework_imports_no_plugin():
    assert breaches("framework", is_plugin) == []


@pytest.mark.parametrize("folder", ["plugins", "examples"])
def test_plugins_use_only_public_names(folder):
    assert breaches(folder, is_private) == []


def test_the_example_needs_nothing_of_the_built_in_plugins():
    assert breaches("examples", is_plugin) == []


def test_every_public_name_exists():
    assert [name for name in anechoic.__all__ if not hasattr(anechoic, name)] == []


def test_every_module_with_a_hook_is_an_entry_point():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    hooked = {
        ".".join(file.relative_to(ROOT / "plugins").with_suffix("").parts).removesuffix(".__init__")
        for file in (ROOT / "plugins").rglob("*.py")
        if "anechoic.hookimpl" in reached(file.read_bytes())
    }
    assert hooked == set(project["entry-points"]["anechoic"].values())


def test_the_command_line_starts_without_the_numerical_libraries():
    assert not imported_by("import anechoic.cli") & {"numpy", "numba", "pydantic"}


def test_the_plugins_load_quietly_and_without_slow_libraries():
    slow = {"hmmlearn", "matplotlib", "pyroomacoustics", "sklearn", "torch", "transformers"}
    assert not imported_by("from anechoic.registry import registry; registry()") & slow
