"""The package works outside the checkout, installed from a wheel and from a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def call(*command, **keywords):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ("reportgen", "templates"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def pip(*arguments):
    return call(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation")


def assert_works(requirement, folder, penguins):
    pip("install", "--target", folder / "site", requirement)
    # Without the site module, the editable install of this checkout is out of reach.
    path = os.pathsep.join([str(folder / "site"), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", folder / "site/bin/reportgen", "profile", penguins, "-o", "a.html", "-o", "a.pdf"]
    call(*command, cwd=folder, env=os.environ | {"PYTHONPATH": path})
    assert "bill_length_mm" in (folder / "a.html").read_text()
    assert (folder / "a.pdf").read_bytes().startswith(b"%PDF")


def test_the_wheel_holds_every_file_and_runs(project, tmp_path, penguins):
    expected = {
        path.relative_to(project).as_posix().replace("templates/", "reportgen/templates/")
        for name in ("reportgen", "templates")
        for path in (project / name).rglob("*")
        if path.is_file()
    }
    pip("wheel", "--wheel-dir", tmp_path, project)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info" not in name} == expected
    assert "reportgen/py.typed" in expected
    assert_works(wheel, tmp_path, penguins)


def test_a_git_url_installs_and_runs(project, tmp_path, penguins):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    call("git", "init", cwd=project)
    call("git", "add", "reportgen", "templates", "pyproject.toml", "README.md", "LICENSE", cwd=project)
    call("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Test", cwd=project)
    assert_works(f"git+{project.as_uri()}", tmp_path, penguins)
