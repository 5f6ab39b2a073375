"""A real PostgreSQL on loopback. A test module gets it with `from postgres_server import postgres`."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass(frozen=True)
class Server:
    port: int
    user: str = "analyst"
    password: str = "s3cret-Passw0rd"

    @property
    def url(self):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/postgres"

    def connect(self):
        import psycopg

        return psycopg.connect(self.url, autocommit=True)

    def execute(self, statement):
        with self.connect() as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None


def _binaries():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return found[0] and Path(found[0]).parent


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="the postgres extra is not installed")
    if not (binaries := _binaries()):
        pytest.skip("PostgreSQL's server programs are not installed")
    server = Server(_free_port())
    # Not under pytest's own folder, which only its owner may enter: the server refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="reportgen-postgres-") as folder:
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        Path(folder, "password").write_text(server.password)
        if user is not None:
            os.chown(folder, user, -1)
            os.chown(Path(folder, "password"), user, -1)

        def run(program, *arguments):
            command = [binaries / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL, timeout=60)

        run("initdb", "-U", server.user, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "-N")
        settings = f"-p {server.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "-w", "-l", "log", "-o", settings)
        try:
            yield server
        finally:
            run("pg_ctl", "stop", "-w", "-m", "immediate")
