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
WORKING = HERE.parents[1] / "shared" / "data" / "working"  # reference tables, where they are at hand
ROUNDS = 5
PATIENCE = 4  # a command is not repeated once it has taken this many seconds in all
RULES = """
[rules]
not_null = ["loan_id", "loan_amount"]
unique = ["loan_id"]
allowed.term = [36, 60]
pattern.state = "[A-Z]{2}"
check.within_loan = "balance BETWEEN 0 AND loan_amount"
"""
PRELUDE = """
from reportgen import catalog, profile, read
first = lambda report: next(finding for finding in report.findings if finding.kind == "missing_pattern")
"""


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


def interleaved(commands, rounds=ROUNDS):
    runs = {name: [] for name in commands}
    for _ in range(rounds):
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


def json_lines():
    return rewritten("flights", ".jsonl", "frame.write_ndjson(path)")


def sqlite():
    code = "import sqlite3; frame.to_pandas().to_sql('flights', sqlite3.connect(path), index=False)"
    return rewritten("flights", ".sqlite", code)


def ours(source, *options, verb="profile", output="ours.html"):
    return [Path(sys.executable).with_name("reportgen"), verb, source, *options, "-o", OUT / output]


def python(code, **values):
    return [sys.executable, "-c", "".join(f"{name} = {str(value)!r}\n" for name, value in values.items()) + code]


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


def targets():
    """Each table against skrub, and the other forms and options against what they are held to."""
    header("Seconds (peak MB)", "reportgen", "Against", "Speed", "Goal", "Met")

    def compared(name, mine, theirs, against, goal, memory=None):
        """`goal` is the least speed, and `memory` the largest share of the other's."""
        speed = theirs.seconds / mine.seconds
        met = "yes" if speed >= goal else "no"
        met += ", but not in memory" if met == "yes" and memory and mine.megabytes > memory * theirs.megabytes else ""
        row(name, mine, f"{against}, {theirs}", f"{speed:.2f}x", f"{goal:.2f}x", met)

    sources = {name: table(name) for name in ("penguins", "diamonds", "ames", "flights")}
    sources |= {path.name.partition(".")[0]: path for path in sorted(WORKING.glob("*.csv*"))}
    goals = dict.fromkeys(sources, (5, 1)) | {"big": (3, 0.5), "events": (3, 1), "wide": (15, None)}
    for name, goal in goals.items():
        source = sources.get(name) or table(name)
        both = interleaved({"ours": ours(source), "skrub": peer("skrub", source)})
        compared(name, both["ours"], both["skrub"], "skrub", *goal)
    for name, target in (("flights", "arr_delay"), ("hotel_bookings", "is_canceled")):
        if name in sources:
            both = interleaved({"ours": ours(sources[name], "--target", target), "skrub": peer("skrub", sources[name])})
            compared(f"{name}, `--target`", both["ours"], both["skrub"], "skrub", 1)
    forms = interleaved({"JSON Lines": ours(json_lines()), "SQLite": ours(sqlite()), "CSV": ours(table("flights"))})
    for name in ("JSON Lines", "SQLite"):
        compared(f"flights, {name}", forms[name], forms["CSV"], "CSV", 1 / 1.7)
    square = once(ours(table("square")))
    row("5,000 × 5,000", square, "", "", "1 GB", "yes" if square.megabytes * 2**20 <= 1e9 else "no")


def floors():
    """What the libraries take by themselves, with none of our code."""
    plain = "import gc; gc.disable(); import click, jinja2, msgspec, numpy.ma, numpy.random, polars as pl\n"
    counted = (
        "frame = pl.read_csv(path); frame.hash_rows()\n"
        "for c in frame: numpy.sort(c.drop_nulls().to_numpy()) if c.dtype.is_numeric() else c.value_counts()"
    )
    fetched = "import sqlite3; rows = sqlite3.connect(path).execute('SELECT * FROM flights')\n"
    end = "\nimport os; os._exit(0)"
    commands = {"Importing those of a plain report": python(plain + end)}
    for name in ("flights", "events", "big"):
        commands[f"and parsing {name}"] = python(f"{plain}pl.read_csv(path){end}", path=table(name))
        commands[f"and counting the values and rows of {name}"] = python(plain + counted + end, path=table(name))
    commands["and fetching flights from SQLite"] = python(
        f"{plain}{fetched}while rows.fetchmany(5000): pass{end}", path=sqlite()
    )
    commands["and importing scikit-learn's models"] = python(
        f"{plain}import sklearn.ensemble, sklearn.linear_model{end}"
    )
    listing(commands)


def jobs():
    """From the command line and from Python, each as a whole process, on a table and on ten times as much."""
    rules, csv, script = OUT / "rules.toml", OUT / "ours.csv", OUT / "ours.py"
    rules.write_text(RULES)
    others = [table(name) for name in ("airlines", "airports", "planes", "weather")]
    header("Seconds (peak MB)", "Command", "Python", "Command, tenfold", "Python, tenfold")
    cells = {}
    for source, flights in (("applications", table("flights")), ("applications_tenfold", table("big"))):
        source = table(source)
        related = ", ".join(
            f"{name!r}: {str(path)!r}" for name, path in [("flights", flights), *((p.stem, p) for p in others)]
        )
        forms = {
            "HTML": (ours(source), "profile(path).save(out)"),
            "`read`": (None, "read(path)"),
            "`--flags`, `rows`": (ours(source, "--flags", csv), "report = profile(path); report.rows(first(report))"),
            "`--cells`": (ours(source, "--cells", csv), "profile(path).cells()"),
            "Rules": (ours(source, "--config", rules), f"profile(path, config={str(rules)!r}).save(out)"),
            "`catalog`": (ours(flights, *others, verb="catalog"), f"catalog({{{related}}}).save(out)"),
            "`--script`": (
                ours(source, "--target", "interest_rate", "--script", script),
                f"profile(path, target='interest_rate', script={str(script)!r}).save(out)",
            ),
            "Sampling weights": (ours(source, "--weight", "weight"), "profile(path, weight='weight').save(out)"),
            "PDF": (ours(source, output="ours.pdf"), f"profile(path).save({str(OUT / 'ours.pdf')!r})"),
        }
        for name, (command, code) in forms.items():
            for each in (command, python(PRELUDE + code, path=source, out=OUT / "ours.html")):
                cells.setdefault(name, []).append(each and interleaved({name: each}, rounds=2)[name])
    for name, timings in cells.items():
        row(name, *(timing or "" for timing in timings))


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
    listing(
        {
            "flights: CSV": ours(table("flights")),
            "semicolons, decimal commas, cp1252": ours(rewritten("flights", ".european.csv", european)),
            "gzip": ours(rewritten("flights", ".csv.gz", "frame.to_pandas().to_csv(path, index=False)")),
            "Parquet": ours(rewritten("flights", ".parquet", "frame.write_parquet(path)")),
            "JSON Lines": ours(json_lines()),
            "SQLite": ours(sqlite()),
            "xlsx, 100,000 rows": ours(workbook),
            "`pandas.read_excel` alone": [sys.executable, "-c", f"import pandas; pandas.read_excel({str(workbook)!r})"],
        }
    )


def warm():
    header("Warm call, seconds", "reportgen", "skrub")
    for name in ("penguins", "diamonds", "ames", "flights"):
        for library in ("pandas", "polars"):
            mine, theirs = (
                float(subprocess.check_output([program, HERE / "warm.py", tool, library, table(name)]))
                for program, tool in ((sys.executable, "reportgen"), (PEERS, "skrub"))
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
    for tool, program, name in (
        ("reportgen", sys.executable, "flights"),
        ("reportgen", sys.executable, "big"),
        ("fg", FG, "flights"),
    ):
        source = rewritten(name, ".parquet", "frame.write_parquet(path)")
        command = [program, HERE / "on_spark.py", tool, source, OUT / "spark.html"]
        row(f"{tool}, {name}", f"{float(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1]):.1f}")


SUITES = {suite.__name__: suite for suite in (targets, floors, jobs, usual, large, features, formats, warm, tenfold)}
WITH_SERVERS = {suite.__name__: suite for suite in (postgres, spark)}

if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    for chosen in sys.argv[2:] or SUITES:
        (SUITES | WITH_SERVERS)[chosen]()
