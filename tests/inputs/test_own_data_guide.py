"""Runs the recipes and commands of docs/own-data.md as they are printed."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from anechoic import Corpus

GUIDE = (Path(__file__).parents[2] / "docs" / "own-data.md").read_text(encoding="utf-8")
COMMANDS, PAIRS = re.findall(r"```yaml\n(.*?)```", GUIDE, re.S)


@pytest.fixture(scope="module")
def utterances():
    pytest.importorskip("espeakng_loader")
    words = ["Licht", "an", "aus", "Tür", "öffnen"]
    options = {"languages": ["de"], "speakers": 6, "per_speaker": 8, "longest": 3}
    return Corpus.create("synthetic", words=words, **options).utterances(Path())


def record(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, soxr.resample(samples, 16000, 22050), 22050)
    return path


def values(rows):
    return {
        (r["system"], r["condition"], r["metric"]): float(r["value"]) for r in rows if r["value"]
    }


def test_a_folder_becomes_a_command_recogniser(cli, tmp_path, monkeypatch, utterances, read_csv):
    monkeypatch.chdir(tmp_path)
    *known, new = utterances
    for utterance in known:
        audio = record(
            Path("recordings", utterance.speaker, f"{utterance.id}.wav"), utterance.load()
        )
        audio.with_suffix(".txt").write_text(", ".join(utterance.words).title(), encoding="utf-8")
    record(Path("new.wav"), new.load())
    assert len(COMMANDS.splitlines()) <= 15
    Path("commands.yaml").write_text(COMMANDS, encoding="utf-8")

    for command in re.findall(r"\$ anechoic ((?:run|recognize) .*)", GUIDE):
        result = cli(*shlex.split(command), "--jobs", 1)
        assert result.returncode == 0, result.stderr
    assert result.stdout == f"new.wav\t{' '.join(new.words)}\n"
    scores = values(read_csv("results/commands/results.csv"))
    assert scores["plain", "as-recorded", "wer"] < 10
    assert scores["robust", "noisy-room", "wer"] < scores["plain", "noisy-room", "wer"]


def test_re_recorded_pairs_are_aligned_and_scored(cli, tmp_path, utterances, read_csv):
    for utterance in utterances[:16:4]:
        name = f"{utterance.speaker}/{utterance.id}"
        record(tmp_path / f"clean/{name}.wav", utterance.load())
        record(tmp_path / f"phone/{name}.flac", np.pad(utterance.load(), 3000))
    (tmp_path / "pairs.yaml").write_text(PAIRS, encoding="utf-8")
    result = cli("run", tmp_path / "pairs.yaml", "--out", tmp_path / "out", "--jobs", 1)
    assert result.returncode == 0, result.stderr
    assert values(read_csv(tmp_path / "out/results.csv"))["input", "my-phone", "cd"] < 0.5
