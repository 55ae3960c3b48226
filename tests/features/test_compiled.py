import subprocess
import sys

HEAD = "from anechoic_plugins.compiled import inline, kernel\n"
CALLER = "from loops.inner import step\n@kernel\ndef outer(): return step()\n"
REPORT = "from loops.outer import outer; print(outer(), len(outer.stats.cache_hits))"


def test_machine_code_is_kept_until_a_file_that_it_came_from_changes(tmp_path):
    (tmp_path / "loops").mkdir()
    (tmp_path / "loops/outer.py").write_text(HEAD + CALLER)
    printed = []
    for value in (1, 1, 22):
        (tmp_path / "loops/inner.py").write_text(f"{HEAD}@inline\ndef step(): return {value}\n")
        printed.append(subprocess.check_output([sys.executable, "-c", REPORT], cwd=tmp_path))
    assert [line.split() for line in printed] == [[b"1", b"0"], [b"1", b"1"], [b"22", b"0"]]
