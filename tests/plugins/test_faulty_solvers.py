"""A third party's solver that goes wrong in the decoder costs only its own cells."""

import numpy as np
import pytest
import soundfile

import anechoic
from anechoic.testing import toys


def decline(u, v):
    raise anechoic.AnechoicError("too many channels")


FAULTS = {
    "nan": lambda u, v: (u * np.nan, v),
    "infinite": lambda u, v: (u, v - np.inf),
    "fewer-channels": lambda u, v: (u[:, 1:], v[:, 1:]),
    "fewer-problems": lambda u, v: (u[:-1], v[:-1]),
    "nothing": lambda u, v: None,
    "raises": lambda u, v: 1 / 0,
    "declines": decline,
}
HARMLESS = {
    "doubles": lambda u, v: (u.astype(float), v.astype(float)),
    "column-major": lambda u, v: (np.asfortranarray(u), np.asfortranarray(v)),
    "stacked": lambda u, v: np.stack([u, v]),
}


class Unreliable(anechoic.Solver):
    name = "unreliable"
    how: str

    def solve(self, *arrays):
        return (FAULTS | HARMLESS)[self.how](*anechoic.Solver.create("april-5").solve(*arrays))


@anechoic.hookimpl
def anechoic_solvers():
    return [Unreliable]


@pytest.mark.usefixtures("fresh_registry")
def test_the_error_names_the_solver_and_the_other_results_are_kept(cli, tmp_path, read_csv):
    for seed in range(2):
        (folder := tmp_path / "speech" / str(seed)).mkdir(parents=True)
        soundfile.write(folder / "a.wav", toys.utterance(seed, 1).load(), 16_000)
        (folder / "a.txt").write_text("one")
    (tmp_path / "recipe.yaml").write_text(f"""
        plugins: '{__file__}'
        data: {{corpus: {{name: folder, path: speech}}, limit: 1}}
        conditions: {{dry: {{}}}}
        solver_problems: 0
        systems:
          sound:
            model: {{name: remos, room: {{name: t60, seconds: 0.5}}}}
            model_from: bundled
          '{{how}}':
            model: {{name: remos, room: {{name: t60, seconds: 0.5}}, solver: unreliable}}
            model_from: bundled
            grid: {{model.solver.how: {[*FAULTS, *HARMLESS]}}}
    """)
    out = tmp_path / "out"
    ending = cli("run", tmp_path / "recipe.yaml", "--allow-code", "--jobs", 1, "--out", out)

    assert ending.returncode == 1
    rows = {row["system"]: row for row in read_csv(out / "results.csv") if row["metric"] == "wer"}
    for how in FAULTS:
        assert (rows[how]["status"], rows[how]["value"]) == ("failed", "")
        assert "solver unreliable" in rows[how]["reason"]
        assert rows[how]["reason"] in ending.stderr
    for how in HARMLESS:
        assert rows[how]["value"] == rows["sound"]["value"] != ""
