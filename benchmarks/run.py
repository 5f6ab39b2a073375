"""Time whole processes side by side, and print Markdown tables: run.py FOLDER [SUITE...]

FOLDER holds the peers' environments (`peers` and `fg`), and receives the inputs and outputs.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
FOLDER = Path(sys.argv[1]).absolute()
DATA, OUT = FOLDER / "data", FOLDER / "out"
PEERS, FG = (FOLDER / name / "bin" / "python" for name in ("peers", "fg"))
ROUNDS = 5
PATIENCE = 15  # a command is not repeated once it has taken this many seconds in all


@dataclass
class Timing:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.{2 if self.seconds < 10 else 1}f} ({self.megabytes:,.0f})"


def once(command):
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(process.args)}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss / 1024)


def interleaved(commands):
    runs = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            if sum(run.seconds for run in runs[name]) < PATIENCE:
                runs[name].append(once(command))
    return {
        name: Timing(statistics.median(run.seconds for run in done), max(run.megabytes for run in done))
        for name, done in runs.items()
    }


def table(name):
    path = DATA / f"{name}.csv"
    if not path.exists():
        subprocess.run([PEERS, HERE / "inputs.py", DATA, name], check=True)
    return path


def rewritten(name, suffix, code):
    """A table in another form. `code` gets `frame` and `path`, in a process of its own to keep this one small."""
    path = DATA / f"{name}{suffix}"
    if not path.exists():
        setup = f"import polars as pl; path = {str(path)!r}; frame = pl.read_csv({str(table(name))!r}); "
        subprocess.run([sys.executable, "-c", setup + code], check=True)
    return path


def ours(source, *options, verb="profile", output="ours.html"):
    return [Path(sys.executable).with_name("reportgen"), verb, source, *options, "-o", OUT / output]


def peer(name, source):
    return [FG if name.startswith("fg") else PEERS, HERE / "peer.py", name, source, OUT / f"{name}.html"]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def against(inputs, peers):
    header("Seconds (peak MB)", "reportgen", "Page", *peers)
    for name in inputs:
        times = interleaved({"ours": ours(table(name))} | {other: peer(other, table(name)) for other in peers})
        ratios = [f"{times[other]}, **{times[other].seconds / times['ours'].seconds:.1f}x**" for other in peers]
        row(name, times["ours"], f"{(OUT / 'ours.html').stat().st_size / 1e3:,.0f} KB", *ratios)


def usual():
    against(["penguins", "diamonds", "ames", "flights"], ["skrub", "fg", "sweetviz", "dataprof"])


def large():
    against(["big", "wide", "loans", "fertility", "reviews", "events"], ["skrub", "dataprof"])


def tenfold():
    path = DATA / "huge.csv"
    code = (
        "file = open(path, 'wb'); "
        "[frame.with_columns(pl.col('score') + n / 1e3).write_csv(file, include_header=not n) for n in range(10)]"
    )
    if not path.exists():
        shutil.move(rewritten("big", ".tenfold.csv", code), path)
    listing({"big": ours(table("big")), "big, ten times over": ours(path)})


def listing(commands):
    header("Command", "Seconds (peak MB)")
    for name, timing in interleaved(commands).items():
        row(name, timing)


def features():
    for name, target, by in (("flights", "arr_delay", "origin"), ("ames", "Sale_Price", "MS_Zoning")):
        source = table(name)
        listing(
            {
                f"{name}: HTML": ours(source),
                "JSON": ours(source, output="ours.json"),
                "HTML and PDF": ours(source, "-o", OUT / "ours.pdf"),
                "`render` from JSON": ours(OUT / "ours.json", verb="render"),
                "`--by`": ours(source, "--by", by),
                "`--target`": ours(source, "--target", target),
                "`--clusters auto`": ours(source, "--clusters", "auto"),
                "`--target` and `--clusters auto`": ours(source, "--target", target, "--clusters", "auto"),
                "`compare` with itself": ours(source, source, verb="compare"),
            }
        )


def formats():
    european = (
        "text = frame.rename({'dest': 'aéroport'}).write_csv(separator=';', decimal_comma=True); "
        "open(path, 'wb').write(text.encode('cp1252'))"
    )
    workbook = rewritten("flights", ".xlsx", "frame.head(100_000).write_excel(path)")
    sqlite = "import sqlite3; frame.to_pandas().to_sql('flights', sqlite3.connect(path), index=False)"
    listing(
        {
            "flights: CSV": ours(table("flights")),
            "semicolons, decimal commas, cp1252": ours(rewritten("flights", ".european.csv", european)),
            "gzip": ours(rewritten("flights", ".csv.gz", "frame.to_pandas().to_csv(path, index=False)")),
            "Parquet": ours(rewritten("flights", ".parquet", "frame.write_parquet(path)")),
            "JSON Lines": ours(rewritten("flights", ".jsonl", "frame.write_ndjson(path)")),
            "SQLite": ours(rewritten("flights", ".sqlite", sqlite)),
            "xlsx, 100,000 rows": ours(workbook),
            "`pandas.read_excel` alone": [sys.executable, "-c", f"import pandas; pandas.read_excel({str(workbook)!r})"],
        }
    )


def warm():
    header("Warm call, seconds", "reportgen", "skrub")
    for name in ("penguins", "diamonds", "ames", "flights"):
        for library in ("pandas", "polars"):
            mine, theirs = (
                float(subprocess.check_output([python, HERE / "warm.py", tool, library, table(name)]))
                for python, tool in ((sys.executable, "reportgen"), (PEERS, "skrub"))
            )
            row(f"{name}, {library}", f"{mine:.2f}", f"{theirs:.2f}, **{theirs / mine:.1f}x**")


def postgres():
    """Needs BENCH_POSTGRES, the URL of a database in which a table `reportgen_bench` may be replaced."""
    import psycopg

    url, source = os.environ["BENCH_POSTGRES"], table("flights")
    text = ("carrier", "tailnum", "origin", "dest")
    with psycopg.connect(url) as connection, source.open() as file:
        kinds = {name: "text" if name in text else "float8" for name in next(file).strip().split(",")}
        columns = ", ".join(f'"{name}" {kind}' for name, kind in (kinds | {"time_hour": "timestamptz"}).items())
        connection.execute(f"DROP TABLE IF EXISTS reportgen_bench; CREATE TABLE reportgen_bench ({columns})")
        with connection.cursor().copy("COPY reportgen_bench FROM STDIN (FORMAT csv)") as copy:
            copy.write(file.read())
    listing({"flights: PostgreSQL": ours(url, "--table", "reportgen_bench")})


def spark():
    """Needs Java, and pyspark in this environment and in that of fg-data-profiling."""
    header("On Spark", "Seconds")
    for tool, python, name in (
        ("reportgen", sys.executable, "flights"),
        ("reportgen", sys.executable, "big"),
        ("fg", FG, "flights"),
    ):
        source = rewritten(name, ".parquet", "frame.write_parquet(path)")
        command = [python, HERE / "on_spark.py", tool, source, OUT / "spark.html"]
        row(f"{tool}, {name}", f"{float(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1]):.1f}")


SUITES = {suite.__name__: suite for suite in (usual, large, features, formats, warm, tenfold)}
WITH_SERVERS = {suite.__name__: suite for suite in (postgres, spark)}

if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    for chosen in sys.argv[2:] or SUITES:
        (SUITES | WITH_SERVERS)[chosen]()
