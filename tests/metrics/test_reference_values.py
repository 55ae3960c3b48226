"""The table holds what the REVERB scripts and the SRMR toolbox give under Octave."""

import csv
import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("reference")
ROWS = list(csv.DictReader((FOLDER / "metrics.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['processed']}-{row['preset']}")
def test_score_gives_the_values_of_the_original_scripts(cli, row):
    files = FOLDER / row["clean"], FOLDER / row["processed"]
    scores = json.loads(cli("score", *files, "--preset", row["preset"], "--json").stdout)
    for name in ("cd", "llr", "fwsegsnr", "srmr"):
        assert scores[name] == pytest.approx(float(row[name]), rel=1e-4), name
