import datetime as dt
import json
import os
import pwd
import shutil
import sqlite3
import tempfile
import traceback
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from postgres_server import postgres  # noqa: F401
from reading import read, refusal

import reportgen
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.sources.opening import open_source
from reportgen.sources.source import Declared


@pytest.fixture
def sqlite(tmp_path):
    def create(script):
        with closing(sqlite3.connect(tmp_path / "shop #1?.db")) as connection:
            connection.executescript(script)
        return tmp_path / "shop #1?.db"

    return create


def test_sqlite_text_that_is_not_utf8_is_kept_as_its_bytes(sqlite):
    path = sqlite("CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('é'), (CAST(x'e9' AS TEXT))")
    assert read(path)["a"] == ["é", "0xe9"]


def test_sqlite_columns_may_change_type_on_any_row(sqlite):
    path = sqlite("""
        CREATE TABLE t (a, b INTEGER, c REAL, id);
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 4999)
        INSERT INTO t SELECT i, i, NULL, 1700000000000000001 FROM n;
        INSERT INTO t VALUES (0.5, 'n/a', 3e-10, 0.5), (NULL, x'ff', NULL, NULL);
    """)
    table = read(path, memory="1MB")
    assert table.batches > 3
    assert table.rows[4999:] == [
        (4999, "4999", None, "1700000000000000001"),
        (0.5, "n/a", 3e-10, "0.5"),
        (None, "0xff", None, None),
    ]
    assert table.columns["b"].untyped


def test_sqlite_declared_types_say_what_text_stands_for(sqlite):
    path = sqlite("""
        CREATE TABLE t (code TEXT, day TEXT, seen DATETIME, ok BOOLEAN, extra JSON);
        INSERT INTO t VALUES ('007', '2024-01-31', '31/01/2024', 1, '{"a": 1}');
    """)
    for table in (read(path), read(path, query="SELECT * FROM t;")):
        assert [column.untyped for column in table.columns.values()] == [False, True, True, False, False]
        assert table["ok"][0] is True
        assert table.columns["extra"].nested


def test_sqlite_tables_are_chosen_and_quoted(sqlite):
    path = sqlite("""
        CREATE TABLE "odd ""name""; --" (x); INSERT INTO "odd ""name""; --" VALUES (1), (2);
        CREATE TABLE empty (y); CREATE VIEW doubled AS SELECT x * 2 AS x FROM "odd ""name""; --";
    """)
    assert read(path)["x"] == [1, 2]
    assert "“empty” or “doubled”" in read(f"sqlite:///{path}").notes
    assert read(path, table="doubled")["x"] == [2, 4]
    assert read(path, table="empty").rows == []
    assert read(path, query="SELECT 1 AS a, 2 AS a").names == ["a", "a_2"]
    assert "only one" in refusal(path, table="empty", query="SELECT 1")
    assert "Did you mean 'empty'" in refusal(path, table="emty")


@pytest.mark.parametrize(
    "query",
    ["DELETE FROM t RETURNING x", "SELECT 1; DROP TABLE t", "VACUUM INTO '{}/copy'", "ATTACH '{}/new' AS n", "SELEC"],
)
def test_sqlite_is_only_read(sqlite, tmp_path, query):
    path = sqlite("CREATE TABLE t (x); INSERT INTO t VALUES (1);")
    before = path.read_bytes()
    assert "SELECT" in refusal(path, query=query.format(tmp_path))
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_sqlite_numbers_follow_their_declared_type_only_if_all_of_them_can(sqlite):
    path = sqlite("""
        CREATE TABLE t (ok BOOLEAN, state BOOLEAN, a DATETIME, b TIMESTAMP, c DATE, year DATE);
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 4999)
        INSERT INTO t SELECT 1, 1, 1709251200, 1709251200000, julianday('2024-03-01'), 2024 FROM n;
        INSERT INTO t (ok, state) VALUES (0, 2);
    """)
    table = read(path, memory="1MB")
    assert table.batches > 1
    assert table.rows[0] == (True, 1, *[dt.datetime(2024, 3, 1)] * 3, 2024)
    assert table.rows[-1] == (False, 2, None, None, None, None)


def test_sqlite_virtual_tables(sqlite):
    path = sqlite("""
        CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('red fox'), ('blue whale');
        PRAGMA writable_schema = ON;
        INSERT INTO sqlite_master VALUES ('table', 'maps', 'maps', 0, 'CREATE VIRTUAL TABLE maps USING atlas(x)');
    """)
    assert read(path).rows == [("red fox",), ("blue whale",)]
    assert read(path, query="SELECT body FROM docs WHERE docs MATCH 'fox' ORDER BY rank").rows == [("red fox",)]
    assert "needs an SQLite extension" in refusal(path, table="maps")


@contextmanager
def read_only(folder):
    """Permissions do not bind root."""
    user = os.geteuid()
    folder.chmod(0o555)
    os.setresuid(*[user or pwd.getpwnam("nobody").pw_uid] * 2, user)
    try:
        yield
    finally:
        os.setresuid(user, user, user)
        folder.chmod(0o755)


@pytest.mark.parametrize(("endings", "rows"), [([""], [1]), (["", "-wal"], [1, 2]), (["", "-wal", "-shm"], [1, 2])])
def test_sqlite_in_wal_mode_in_a_read_only_folder(sqlite, endings, rows):
    path = sqlite("PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (1);")
    read(path)  # another user might not be allowed to import the modules
    with closing(sqlite3.connect(path, isolation_level=None)) as writer, tempfile.TemporaryDirectory() as folder:
        writer.execute("INSERT INTO t VALUES (2)")
        for ending in endings:
            shutil.copy(f"{path}{ending}", f"{folder}/t.db{ending}")
        with read_only(Path(folder)):
            assert read(f"{folder}/t.db")["x"] == rows
        assert len(os.listdir(folder)) == len(endings)


@pytest.fixture(scope="module")
def server(postgres):  # noqa: F811
    postgres.execute("""
        CREATE SCHEMA reading;
        CREATE TYPE reading.mood AS ENUM ('sad', 'glad');
        CREATE DOMAIN reading.age AS int;
        CREATE TABLE reading."Odd ""name""; --" AS SELECT 1 AS "a ""b"" {0} %s";
        CREATE TABLE reading.numbers AS SELECT n FROM generate_series(1, 20000) n;
    """)
    yield postgres
    postgres.execute("DROP SCHEMA reading CASCADE")


POSTGRES_TYPES = {
    "9223372036854775807": 2**63 - 1,
    "7::reading.age": 7,
    "12345678901234567890123::numeric": "12345678901234567890123",
    "3e-10::float8": 3e-10,
    "5.1::float4": 5.1,
    "'-Infinity'::float8": float("-inf"),
    "'NaN'::float8": None,
    "12.5::money": 12.5,
    "true": True,
    "''::text": "",
    "E'a,\"b\"\\r\\n\\\\.\\né'": 'a,"b"\r\n\\.\né',
    "date '1600-01-01'": dt.date(1600, 1, 1),
    "timestamp '2024-01-31 10:00:00.000001'": dt.datetime(2024, 1, 31, 10, 0, 0, 1),
    "timestamptz '2024-01-31 10:00+05:30'": dt.datetime(2024, 1, 31, 4, 30, tzinfo=dt.UTC),
    "timestamptz 'infinity'": None,
    "time '09:30'": dt.time(9, 30),
    "interval '2 days 1 hour'": dt.timedelta(days=2, hours=1),
    "'glad'::reading.mood": "glad",
    "'00000000-0000-0000-0000-000000000005'::uuid": "00000000-0000-0000-0000-000000000005",
    "'{\"a\": [1]}'::jsonb": '{"a": [1]}',
    "ARRAY[[1, 2], [3, NULL]]": "[[1,2],[3,null]]",
    "point(1, 2)": "(1,2)",
}


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_postgres_numbers_do_not_depend_on_the_decimal_mark(server, decimal):
    query = "SELECT x::numeric FROM (VALUES (1.234), (2.468), (3.702)) AS v(x)"
    [variable] = json.loads(reportgen.profile(server.url, query=query, decimal=decimal).to_json())["variables"]
    assert variable["stats"]["mean"] == pytest.approx(2.468)


def test_postgres_types(server, monkeypatch):
    monkeypatch.setenv("PGDATESTYLE", "German")
    monkeypatch.setenv("PGTZ", "America/New_York")
    cells = ", ".join(f"CASE WHEN n = 1 THEN {sql} END AS c{at}" for at, sql in enumerate(POSTGRES_TYPES))
    table = read(server.url, query=f"SELECT {cells} FROM generate_series(1, 2) n; -- both rows")
    assert table.rows == [tuple(POSTGRES_TYPES.values()), (None,) * len(POSTGRES_TYPES)]
    declared = dict(zip(POSTGRES_TYPES, table.columns.values(), strict=True))
    assert declared["'glad'::reading.mood"] == Declared(categorical=True)
    assert declared["ARRAY[[1, 2], [3, NULL]]"] == declared["'{\"a\": [1]}'::jsonb"] == Declared(nested=True)
    assert "infinity" in table.notes
    assert read(server.url, query="SELECT 1.10::numeric(8, 2)").rows == [(1.1,)]


def test_postgres_names_are_quoted_and_checked(server):
    table = read(server.url, table='reading.Odd "name"; --')
    assert (table.name, table.names, table.rows) == ('Odd "name"; --', ['a "b" {0} %s'], [(1,)])
    assert "Did you mean 'reading.numbers'" in refusal(server.url, table="reading.number")
    assert "--table" in refusal(server.url)
    assert read(server.url, query="SELECT 1 AS a, 2 AS a WHERE 'x' LIKE 'y%' -- none").names == ["a", "a_2"]
    assert read(server.url, query="SELECT NULL::int FROM generate_series(1, 3)").rows == [(None,)] * 3


def test_postgres_variables_are_honoured(server, monkeypatch):
    settings = {"HOST": "127.0.0.1", "PORT": server.port, "USER": server.user, "PASSWORD": server.password}
    for name, value in settings.items():
        monkeypatch.setenv(f"PG{name}", str(value))
    assert read("postgresql:///postgres", query="SELECT current_user").rows == [(server.user,)]


def test_every_pass_sees_one_snapshot(server):
    server.execute("CREATE TABLE reading.changing AS SELECT * FROM reading.numbers")
    source = open_source(server.url, Options(table="reading.changing", memory="1MB"))
    assert next(source.batches()).height < 20_000
    server.execute("DELETE FROM reading.changing")
    assert [sum(batch["n"].sum() for batch in source.batches()) for _ in range(2)] == [20_000 * 20_001 // 2] * 2
    source.close()


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM reading.numbers RETURNING n",
        "WITH gone AS (DELETE FROM reading.numbers RETURNING n) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM reading.numbers",
        "SELECT * FROM reading.numbers FOR UPDATE",
    ],
)
def test_postgres_is_only_read(server, query):
    assert "only reads" in refusal(server.url, query=query)
    assert server.execute("SELECT count(*) FROM reading.numbers") == [(20_000,)]


@pytest.mark.parametrize(
    ("url", "says"),
    [
        ("postgresql://analyst:hunter2@127.0.0.1:{}/postgres", "password authentication failed"),
        ("postgres+psycopg://analyst@127.0.0.1:{}/postgres?password=hunter2", "password authentication failed"),
        ("postgresql://analyst:x@hunter2@127.0.0.1:{}/postgres", "malformed"),
        ("postgresql://analyst:hunter2/x@127.0.0.1:{}/postgres", "malformed"),
        ("postgresql://analyst:hunter2%zz@127.0.0.1:{}/postgres", "malformed"),
        ("postgresql://analyst@127.0.0.1:{}/postgres?password=x&hunter2", "malformed"),
        ("mysql://analyst:hunter2@127.0.0.1:{}/shop", "mysql://"),
        ("host=127.0.0.1 port={} password=hunter2", "postgresql://"),
    ],
)
def test_a_password_is_in_no_error(server, url, says):
    with pytest.raises(InputError, match=says) as caught:
        read(url.format(server.port), table="t")
    error = caught.value
    while error:
        assert "hunter2" not in "".join(traceback.format_exception_only(error))
        error = error.__cause__ or error.__context__


def test_a_connection_lost_halfway_is_an_error_in_every_pass(server):
    source = open_source(server.url, Options(query="SELECT generate_series(1, 50000000)", memory="1MB"))
    batches = source.batches()
    next(batches)
    server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'reportgen'")
    for remaining in (batches, source.batches()):
        with pytest.raises(InputError, match="connection was lost"):
            list(remaining)
    source.close()


def test_closing_early_ends_the_session(server):
    source = open_source(server.url, Options(query="SELECT generate_series(1, 50000000)", memory="1MB"))
    next(source.batches())
    source.close()
    active = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'reportgen' AND state = 'active'"
    assert server.execute(active) == [(0,)]
