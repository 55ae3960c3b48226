import runpy
from pathlib import Path

import pytest

from anechoic.catalogue import describe
from anechoic.registry import registry

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["reference.md", "cli.md"])
def test_the_page_is_what_the_code_gives(page):
    fresh = runpy.run_path(str(DOCS / "generate.py"))["pages"]()[page]
    assert (DOCS / page).read_text(encoding="utf-8") == fresh, "run python docs/generate.py"


def test_every_built_in_and_each_of_its_options_is_described():
    offers = registry().offers()
    entries = [describe(o) for o in offers if o.component.__module__.startswith("anechoic_plugins")]
    bare = [entry.name for entry in entries if not entry.summary]
    bare += [f"{e.name}.{o.name}" for e in entries for o in e.options if not o.description]
    assert entries
    assert bare == []
