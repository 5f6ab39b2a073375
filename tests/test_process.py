"""Faults around the process: signals, forks, full disks, closed streams, and files that change."""

import gzip
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import click
import polars as pl
import pytest
from support import run

import reportgen
from reportgen import InputError, api, cli
from reportgen.options import Options
from reportgen.output import local_path, removed_afterwards
from reportgen.scan import blas
from reportgen.sources.files import sqlite_uri
from reportgen.sources.opening import open_source

COMMAND = [sys.executable, "-m", "reportgen"]


def rows(value, count=200_000):
    return "a,b\n" + f"{value},{value}\n" * count


@pytest.mark.parametrize("source", ["parts/in.csv", "parts", "parts/*.csv"])
@pytest.mark.parametrize("change", ["overwrite", "rename", "cut"])
def test_a_file_that_changes_during_the_read_gives_no_report(tmp_path, source, change):
    (tmp_path / "parts").mkdir()
    (path := tmp_path / "parts" / "in.csv").write_text(rows(1))
    os.utime(path, (0, 0))

    def progress(task, done, total):
        if path.stat().st_mtime == 0:
            written = tmp_path / "new" if change == "rename" else path
            written.write_text(rows(2)[:1001] if change == "cut" else rows(2))
            written.replace(path)

    with pytest.raises(InputError, match=r"in\.csv changed while it was being read"):
        api.run_profile(tmp_path / source, Options(memory="1MB"), progress)


def test_a_change_between_passes_is_not_called_damage(tmp_path):
    (path := tmp_path / "in.csv.gz").write_bytes(gzip.compress(rows(1, 2_000_000).encode(), 1))
    with closing(open_source(path, Options(memory="1MB"))) as source:
        path.write_bytes(path.read_bytes()[:5_000])
        with pytest.raises(InputError, match="changed while"):
            list(source.batches())


def test_a_database_may_be_written_to_meanwhile(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "live.db", isolation_level=None)) as connection:
        connection.executescript("CREATE TABLE t (a); INSERT INTO t VALUES (1), (2)")
        report = api.run_profile(path, Options(), lambda *_: connection.execute("INSERT INTO t VALUES (3)"))
    assert report.dataset.rows == 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    "command",
    [[*COMMAND, "profile", "-"], [sys.executable, "-c", "import reportgen, sys; reportgen.profile(sys.stdin)"]],
)
def test_a_signal_leaves_no_copy_of_the_rows(tmp_path, command, number):
    keywords = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    keywords["preexec_fn"] = lambda: signal.signal(number, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen(command, cwd=tmp_path, **keywords) as process:
        process.stdin.write(b"1,2\n" * 500_000)  # more than a pipe holds, so the command is reading by now
        process.stdin.flush()
        assert list(tmp_path.glob("reportgen-*/table"))
        process.send_signal(number)
        errors = process.communicate()[1]
    assert (process.returncode, errors, list(tmp_path.iterdir())) == (-number, b"", [])


def test_a_signal_leaves_no_half_written_output(tmp_path):
    script = """
import pathlib, signal
from reportgen.output import replacing
with replacing(pathlib.Path("flags.csv")) as file:
    file.write(b"rows")
    signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_programs_handler_is_as_it_was(tmp_path, handler):
    before = signal.signal(signal.SIGTERM, handler)
    try:
        with removed_afterwards(tmp_path / "part"):
            assert handler == signal.SIG_DFL or signal.getsignal(signal.SIGTERM) == handler
        assert signal.getsignal(signal.SIGTERM) == handler
    finally:
        signal.signal(signal.SIGTERM, before)


def test_blas_keeps_to_one_thread_until_the_last_report_is_done(monkeypatch, penguins):
    def threads():
        return {library.num_threads for library in blas._libraries().lib_controllers}

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    seen, first, second = set(), blas.one_blas_thread(), blas.one_blas_thread()
    with blas._libraries().limit(limits=2):
        api.run_profile(penguins, Options(), lambda *_: seen.update(threads()))
        assert (seen, threads()) == ({1}, {2})
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == {1}
        assert threads() == {2}


def test_a_forked_child_works_or_gives_the_remedy(penguins):
    script = """
import multiprocessing, sys, reportgen

def rows(path):
    return reportgen.profile(path).dataset.rows

for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(pool.apply_async(rows, sys.argv[1:]).get(100))
        except reportgen.InputError as error:
            print(error)
    rows(sys.argv[1])
"""
    before, after = subprocess.check_output([sys.executable, "-c", script, penguins], text=True).splitlines()
    assert before == "344"
    assert "get_context('spawn')" in after


@pytest.mark.parametrize(
    ("arguments", "redirection", "status"),
    [
        ("profile in.csv", ">&-", 0),
        ("profile in.csv", "2>&-", 0),
        ("profile in.csv", ">/dev/full", 2),
        ("profile in.csv", ">/dev/full 2>&1", 2),
        ("profile in.csv --fail-on low", "2>/dev/full", 1),
        ("profile absent.csv", "2>/dev/full", 2),
        ("--help", ">/dev/full", 2),
        ("profile -", "<&-", 2),
    ],
)
def test_closed_and_full_streams(tmp_path, arguments, redirection, status):
    if not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    (tmp_path / "in.csv").write_text(rows(1, 40))
    shell = ["sh", "-c", f'"$@" {arguments} {redirection}', "sh", *COMMAND]
    done = subprocess.run(shell, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n") <= 1) == (status, True), done.stderr
    assert (tmp_path / "in.report.html").exists() == ("in.csv" in arguments)


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--help"], 2), (["--fail-on", "low"], 1)])
def test_a_reader_that_has_left_does_not_change_the_status(tmp_path, options, status):
    (tmp_path / "in.csv").write_text(rows(1, 40))
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "profile", "in.csv", *options]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr.count("\n")) == (status, "--fail-on" in options)


@pytest.mark.parametrize("options", [["-o", "out.html"], ["-o", "out.pdf"], ["--flags", "out.csv"], []])
def test_a_full_disk_gives_one_line_and_leaves_nothing(tmp_path, penguins, options):
    done = run(
        *["profile", penguins if options else "-", *options],
        input=penguins.read_text(),
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000)),
    )
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, []), done.stderr
    assert "File too large" in done.stderr


def test_a_fault_of_ours_has_its_own_status(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["reportgen", "profile", "in.csv"])
    monkeypatch.setattr(api, "run_profile", lambda *_, **__: 1 / 0)
    assert cli._status() == 3
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_pattern_stays_one_argument_on_windows(monkeypatch, tmp_path):
    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(rows(1, 5))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", Windows())
    monkeypatch.setattr(sys, "argv", ["reportgen", "profile", "*.csv", "-o", "out.json"])
    assert cli._status() == 0
    assert reportgen.load("out.json").dataset.rows == 10


@pytest.mark.parametrize(
    ("url", "on_windows", "elsewhere"),
    [
        ("file:///C:/My%20data/a.csv", "C:/My data/a.csv", "/C:/My data/a.csv"),
        ("file://C:/a.csv", "C:/a.csv", "/C:/a.csv"),
        ("file://server/share/a.csv", "//server/share/a.csv", "/server/share/a.csv"),
        ("file:////server/share/a.csv", "//server/share/a.csv", "/server/share/a.csv"),
        ("file://localhost/data/a.csv", "/data/a.csv", "/data/a.csv"),
        ("file:/data/a.csv", "/data/a.csv", "/data/a.csv"),
        ("sqlite:///C:/a.db", "C:/a.db", "C:/a.db"),
        ("sqlite:////data/a.db", "/data/a.db", "/data/a.db"),
        (r"\\server\share\a.csv", r"\\server\share\a.csv", r"\\server\share\a.csv"),
    ],
)
def test_urls_of_files(url, on_windows, elsewhere):
    assert (local_path(url, windows=True), local_path(url, windows=False)) == (on_windows, elsewhere)


def test_sqlite_gets_a_uri_without_a_host():
    assert sqlite_uri(PureWindowsPath(r"\\server\share\a b.db")) == "file:////server/share/a%20b.db"
    assert sqlite_uri(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db"
    assert sqlite_uri(PurePosixPath("/a?.db")) == "file:///a%3F.db"


def test_a_file_given_by_its_url_is_read_and_never_replaced(tmp_path):
    pl.DataFrame({"a": [1, 2]}).write_json(path := tmp_path / "my data.json")
    assert run("profile", path.as_uri(), cwd=tmp_path).stdout.endswith("Wrote my data.report.html\n")
    assert "it is the input" in run("profile", path.as_uri(), "-o", path).stderr
    with pytest.raises(InputError, match="it is the input"):
        reportgen.profile(path.as_uri()).save(path)
