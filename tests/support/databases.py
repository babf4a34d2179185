"""An empty database for each test, on SQLite and on a real PostgreSQL."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

from tests.support.processes import free_port, program

# Autovacuum would change plans and take locks at a moment of its own choosing.
_OPTIONS = ("fsync=off", "autovacuum=off")


class Postgres:
    """A server of our own, in a temporary folder."""

    def __init__(self, *options):
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="noticebar-postgres-"))
        self.port = free_port()
        self.options = " ".join(f"-c {option}" for option in options)
        self._numbers = itertools.count()
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C"
        )

    def _run(self, name, *arguments, check=True):
        command = [program(name), "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=check, capture_output=True)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -N 300 {self.options}"
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-w", "-m", mode, check=False)

    def url(self, name):
        return f"postgresql+psycopg://postgres@127.0.0.1:{self.port}/{name}"

    def execute(self, sql):
        with psycopg.connect(
            host="127.0.0.1", port=self.port, user="postgres", autocommit=True
        ) as c:
            c.execute(sql)

    def create_database(self):
        name = f"test_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url):
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@contextmanager
def running_postgres(*options):
    server = Postgres(*options)
    try:
        server.start()
        yield server
    finally:
        server.stop("immediate")
        shutil.rmtree(server.folder)


@pytest.fixture(scope="session")
def postgres():
    with running_postgres(*_OPTIONS) as server:
        yield server


@pytest.fixture
def own_postgres():
    """A server that the test may stop."""
    with running_postgres(*_OPTIONS) as server:
        yield server


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'noticebar.db'}"


@pytest.fixture
def postgres_url(postgres):
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Runs a test on both databases. `@only_on("sqlite")` narrows that."""
    return request.getfixturevalue(f"{request.param}_url")


def only_on(database):
    return pytest.mark.parametrize("database_url", [database], indirect=True)


@pytest.fixture
def through_pgbouncer(postgres, start_server):
    """through_pgbouncer(url, pool_size) gives the same database, in transaction mode."""

    def start(url, pool_size=20):
        port = free_port()
        config = postgres.folder / f"pgbouncer-{port}.ini"
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = transaction\ndefault_pool_size = {pool_size}\n"
        )
        user = ["-u", postgres.user] if postgres.user else []
        start_server([program("pgbouncer"), *user, config], port)
        return str(make_url(url).set(port=port))

    return start
