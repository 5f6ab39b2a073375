import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen.options import Options, Thresholds, flag
from reportgen.report.saved import schema

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_commands_and_code_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, interpreter in (("sh", ["bash", "-e"]), ("python", [sys.executable])):
        script = "\n".join(code for kind, code in blocks(page) if kind == language)
        done = subprocess.run(
            [*interpreter, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_option_is_documented():
    text = (ROOT / "docs" / "options.md").read_text()
    names = [*Options.__struct_fields__, *Thresholds.__struct_fields__]
    assert [name for name in names if f"`{flag(name)}" not in text and f"`{name}`" not in text] == []


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs" / "report.schema.json").read_text()) == json.loads(json.dumps(schema())), (
        "run `make schema`"
    )
