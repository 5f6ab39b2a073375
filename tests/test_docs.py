import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest

from reportgen.options import Options, Thresholds, flag
from reportgen.report.saved import schema

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kinds="sh|python"):
    return re.findall(rf"^```({kinds})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_commands_and_code_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "120"}  # where the quoted lines wrap
    printed = []
    for language, interpreter in (("sh", ["bash", "-e"]), ("python", [sys.executable])):
        script = "\n".join(code for kind, code in blocks(page) if kind == language)
        done = subprocess.run(
            [*interpreter, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        printed += done.stdout.splitlines()
    quoted = [line for _, output in blocks(page, "output") for line in output.splitlines()]
    assert [line for line in quoted if line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_option_is_documented():
    usage = subprocess.run([sys.executable, "-m", "reportgen", "profile", "--help"], capture_output=True, text=True)
    page = (ROOT / "docs" / "options.md").read_text()
    not_in_help = [name for name in Options.__struct_fields__ if f"{flag(name)} " not in usage.stdout]
    assert [name for name in not_in_help if f"`{name}`" not in page] == []


def test_the_thresholds_shown_are_the_defaults():
    shown = re.search(
        r"^\[thresholds\]\n(.*?)^END", (ROOT / "docs" / "options.md").read_text(), re.DOTALL | re.MULTILINE
    )
    assert tomllib.loads(shown[1]) == msgspec.structs.asdict(Thresholds())


def test_the_published_schema_is_current():
    def unordered(node):  # releases of msgspec differ in where they put null
        return node | {"anyOf": sorted(node["anyOf"], key=str)} if "anyOf" in node else node

    published, current = (ROOT / "docs" / "report.schema.json").read_text(), json.dumps(schema())
    assert json.loads(published, object_hook=unordered) == json.loads(current, object_hook=unordered), (
        "run `make schema`"
    )
