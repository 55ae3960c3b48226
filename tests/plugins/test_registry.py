import importlib
import importlib.metadata
import json
import os
import pickle
import subprocess
import sys

import pytest

import anechoic
from anechoic import AnechoicError, Solver
from anechoic.registry import registry, use_plugin_files

pytestmark = pytest.mark.usefixtures("fresh_registry")

PLUGIN = '''\
import anechoic

class Mine(anechoic.Solver):
    """A solver of my own."""
    name = "mine"
    steps: int = 3
    """How hard it tries."""
    def solve(self, mean_u, var_u, mean_v, var_v):
        return mean_u, mean_v

@anechoic.hookimpl
def anechoic_solvers():
    return [Mine]
'''

FAULTS = {
    "import": ("import anechoic\n", "import absent_module\n", "No module named 'absent_module'"),
    "syntax": ("def solve(", "def solve((", "SyntaxError"),
    "exit": ("import anechoic\n", "raise SystemExit(3)\n", "SystemExit: 3"),
    "misspelt hook": ("solvers()", "solver()", "hook anechoic_solver; try anechoic_solvers"),
    "no decorator": ("@anechoic.hookimpl", "", "lacks the decorator"),
    "no hook": ("@anechoic.hookimpl\ndef anechoic_", "def ", "implements no hook"),
    "hook argument": ("solvers()", "solvers(register)", "register"),
    "hook raises": ("return [Mine]", "return 1 / 0", "ZeroDivisionError"),
    "no list": ("[Mine]", "Mine", "must return a list"),
    "no return": ("return [Mine]", "[Mine]", "must return a list"),
    "instance": ("[Mine]", "[Mine()]", "must return subclasses of Solver"),
    "wrong kind": ("anechoic_solvers", "anechoic_metrics", "must return subclasses of Metric"),
    "no name": ('name = "mine"', "", "needs a line such as name ="),
    "no method": ("def solve(", "def slove(", "lacks the method solve"),
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a distribution with one entry point on the path, as pip would."""
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def install(module, source, entry_point=None):
        (tmp_path / f"{module}.py").write_text(source)
        info = tmp_path / f"{module}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[anechoic]\n{entry_point or module} = {module}\n")
        importlib.invalidate_caches()
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my plugin.py"
    path.write_text(PLUGIN)
    return path


def test_an_installed_plugin_is_found_by_name(install, caplog):
    install("third", PLUGIN)
    assert Solver.create("mine", steps="7").steps == 7
    assert caplog.text == ""


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_plugin_is_named_and_the_others_work(install, caplog, fault):
    old, new, cause = FAULTS[fault]
    install("faulty", PLUGIN.replace(old, new))
    install("sound", PLUGIN.replace('"mine"', '"sound"'))
    assert [Solver.create(name).label for name in ("sound", "april-5")] == ["sound", "april-5"]
    [warning] = caplog.messages
    assert "faulty" in warning
    assert cause in warning
    with pytest.raises(AnechoicError, match="did not load: faulty"):
        Solver.create("mine")


@pytest.mark.parametrize("name", ["exact", "april-5"])
def test_a_name_that_two_claim_belongs_to_neither(install, caplog, name):
    install("rival", PLUGIN.replace('"mine"', f'"{name}"'))
    with pytest.raises(AnechoicError, match="claimed by") as refusal:
        Solver.create(name)
    for message in (str(refusal.value), caplog.text):
        assert "rival" in message
        assert "anechoic-solvers" in message
    assert name not in registry().components(Solver)
    assert Solver.create("april-2").label == "april-2"


def test_entry_points_with_one_name_both_load_and_are_named(install, caplog):
    install("first", PLUGIN, entry_point="twin")
    install("second", PLUGIN.replace('"mine"', '"yours"'), entry_point="twin")
    assert {"mine", "yours"} <= set(registry().components(Solver))
    assert "twin (first)" in caplog.text
    assert "twin (second)" in caplog.text


def test_a_class_offered_twice_is_no_clash(install):
    install("third", PLUGIN.replace("[Mine]", "[Mine, Mine]"))
    assert Solver.create("mine").steps == 3


def test_a_plugin_can_build_on_another_while_it_is_imported(install, caplog):
    install("aaa", f"{PLUGIN}\nBASE = anechoic.Solver.create('exact')")
    assert Solver.create("mine").steps == 3
    assert caplog.text == ""


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(AnechoicError, match=r"unknown solver 'Exakt'; try exact$"):
        Solver.create("Exakt")


def test_registering_again_replaces_the_earlier_version():
    for steps in (3, 4):
        module = type(sys)("notebook")
        exec(PLUGIN.replace("= 3", f"= {steps}"), vars(module))
        anechoic.register(module)
        assert Solver.create("mine").steps == steps


def test_a_file_is_run_once_then_again_when_edited_and_is_forgotten(file):
    use_plugin_files([file])
    first = type(Solver.create("mine"))
    use_plugin_files([file, file.parent / "." / file.name])
    assert type(Solver.create("mine")) is first

    before = file.stat()
    file.write_text(PLUGIN.replace("= 3", "= 4"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    use_plugin_files([file])
    assert Solver.create("mine").steps == 4

    use_plugin_files([])
    assert "mine" not in registry().components(Solver)


def test_a_file_as_windows_saves_it(file):
    file.write_text(PLUGIN.replace("my own", "Zoë's"), encoding="utf-8-sig", newline="\r\n")
    use_plugin_files([file])
    assert Solver.create("mine").__doc__ == "A solver of Zoë's."


def test_a_fault_in_a_file_gives_its_line(file):
    file.write_text(PLUGIN.replace("= 3", "= three"))
    with pytest.raises(AnechoicError, match=r"my plugin\.py:6: NameError"):
        use_plugin_files([file])
    with pytest.raises(AnechoicError, match=r"absent\.py: cannot read"):
        use_plugin_files([file.with_name("absent.py")])


def test_a_component_from_a_file_reaches_another_process(file):
    use_plugin_files([file])
    worker = (
        "import pathlib, pickle, sys; from anechoic.registry import use_plugin_files;"
        "use_plugin_files([pathlib.Path(sys.argv[1])]); print(pickle.load(sys.stdin.buffer).steps)"
    )
    parcel = pickle.dumps(Solver.create("mine", steps=9))
    assert subprocess.check_output([sys.executable, "-c", worker, file], input=parcel) == b"9\n"


def test_the_command_lists_every_kind(cli):
    listing = json.loads(cli("plugins", "--json").stdout)
    names = {(entry["kind"], entry["name"]) for entry in listing}
    assert len({kind for kind, _ in names}) == 9
    assert {("solver", "april-N"), ("enhancer", "pof")} <= names
    lines = cli("plugins").stdout.splitlines()[1:]
    assert all(entry["name"] in line.split() for entry, line in zip(listing, lines, strict=True))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("folder", ["corpus/folder", "responses/folder"]),
        ("corpus/folder", ["corpus/folder"]),
        ("april-5", ["solver/april-N"]),
        ("features", ["features/logmel", "features/mfcc"]),
    ],
)
def test_the_command_selects_by_name_or_kind(cli, query, expected):
    entries = json.loads(cli("plugins", query, "--json").stdout)
    assert [f"{entry['kind']}/{entry['name']}" for entry in entries] == expected


def test_the_command_describes_options_and_keeps_text_as_text(cli, file):
    file.write_text(PLUGIN.replace("How hard", "[bold]How[/] :smile: hard"))
    lines = cli("plugins", "mine", "--load", file).stdout.splitlines()
    assert " ".join(lines[-1].split()) == "steps integer 3 [bold]How[/] :smile: hard it tries."


def test_an_option_with_a_new_default_keeps_its_meaning(cli, file):
    keener = 'class Keener(Mine):\n    name = "keener"\n    steps: int = 9\n'
    file.write_text(PLUGIN.replace("[Mine]", "[Keener]") + keener)
    [entry] = json.loads(cli("plugins", "keener", "--load", file, "--json").stdout)
    assert [(o["default"], o["description"]) for o in entry["options"]] == [
        (9, "How hard it tries.")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pfo"], "try pof"),
        (["solvr/exact"], "try solver"),
        (["--check"], "needs the name"),
        (["--check", "folder"], "corpus/folder, responses/folder"),
        (["--check", "noise"], "snr"),
        (["--check", "noise", "--set", "snr"], "KEY=VALUE"),
        (["--check", "noise", "--set", "name=x"], "not an option"),
        (["--check", "noise", "--set", "snr=[1"], "snr=[1"),
        (["noise", "--set", "snr=1"], "go with --check"),
    ],
)
def test_the_command_explains_a_mistake(cli, arguments, message):
    ending = cli("plugins", *arguments)
    assert (ending.returncode, ending.stdout) == (1, "")
    assert message in ending.stderr


def test_the_version_is_that_of_the_package(cli):
    assert cli("--version").stdout == f"anechoic {importlib.metadata.version('anechoic')}\n"
