"""The installation that is measured: one database, for the host and the standalone app alike."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import psutil
import requests
import sqlalchemy as sa
from flask import Flask

from benchmarks import host
from benchmarks.size import scaled
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.deliveries.models import deliveries, digests
from noticebar.notices.history import history
from noticebar.notices.history_readers import readers
from noticebar.notices.models import notices
from noticebar.outbox.models import outbox
from noticebar.site.factory import create_app
from tests.support.databases import Postgres
from tests.support.processes import BIN, ROOT, Server, clean_environment, free_port, wait_until
from tests.support.site import close_site

T = TypeVar("T")

#: Each has ten notices. Ids end in 0, which leaves room for the users of the tenfold store.
USERS = [f"{number:023x}0" for number in range(scaled(100_000))]
SIGNED_IN = USERS[::10]
NOT_SIGNED_IN = sorted(set(USERS) - set(SIGNED_IN))
#: These ask for pages. Readers have five unread notices, as all others have, and three projects.
READERS, NOTHING_UNREAD, THREE_UNREAD = SIGNED_IN[::10], SIGNED_IN[1::10], SIGNED_IN[2::10]
#: 100,000 unread notices.
BUSY_USER = "b" * 23 + "0"
OTHER_LANGUAGES = ["de", "es", "fr", "pt_BR", "ja", "zh_Hans", "ar"]
PAYLOAD = {
    "title": "Your export is ready",
    "body": "It is kept for seven days.",
    "url": "/exports/7",
}
_HAS_NEWS = notices.c.news_at.is_not(None)


@dataclass
class Running:
    url: str
    port: int
    worker: psutil.Process
    overleaf_url: str = ""


@dataclass
class Store:
    folder: Path
    postgres: Postgres | None
    smtp_url: str
    name: str = "bench"

    @property
    def database_url(self) -> str:
        sqlite = f"sqlite:///{self.folder / self.name}.db"
        return self.postgres.url(self.name) if self.postgres else sqlite

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "data_dir": self.folder,
            "database_url": self.database_url,
            "public_url": "http://127.0.0.1",
            "smtp_url": self.smtp_url,
            "mail_from": "notices@example.org",
            # Otherwise one round's messages would go out during the other side's round.
            "channel_delay_seconds": 86_400,
            # The limit is not what is measured.
            "api_requests_per_second": 1_000_000,
        }

    @cached_property
    def credentials(self) -> dict[str, Any]:
        """An API `key`; by user, the standalone app's `cookies` and the `host_cookies`."""
        return json.loads((self.folder / f"{self.name}.json").read_text())

    @property
    def bearer(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.credentials['key']}"}

    def either(self, sqlite: T, postgresql: T) -> T:
        return postgresql if self.postgres else sqlite

    def empty_database(self, name: str) -> str:
        """The URL of a new database beside this one."""
        if self.postgres:
            self.postgres.execute(f"CREATE DATABASE {name}")
        return Store(self.folder, self.postgres, self.smtp_url, name).database_url

    @contextmanager
    def app(self) -> Iterator[Flask]:
        """The standalone app, in this process."""
        yield from _in_context(create_app(**self._config()))

    @contextmanager
    def host(self) -> Iterator[Flask]:
        yield from _in_context(host.create_app(self.database_url, **self._config()))

    @contextmanager
    def serve(self) -> Iterator[Running]:
        """The server of `noticebar serve`."""
        port, overleaf = free_port(), f"127.0.0.1:{free_port()}"
        command = [sys.executable, "-m", "benchmarks.served", f"127.0.0.1:{port}", overleaf]
        with self._serving(command, port) as server:
            server.overleaf_url = f"http://{overleaf}"
            yield server

    def serve_host(self, **settings: Any) -> AbstractContextManager[Running]:
        port = free_port()
        command = [BIN / "gunicorn", "--worker-class", "gevent", "--bind", f"127.0.0.1:{port}"]
        command += ["--no-control-socket", "benchmarks.served:host()"]
        return self._serving(command, port, **settings)

    def settle(self) -> None:
        """Drop what earlier work left for the jobs, and do now what autovacuum would do later."""
        last_line = sa.select(sa.func.max(history.c.serial)).scalar_subquery()
        with self.connect() as connection:
            changed = connection.execute(notices.update().where(_HAS_NEWS).values(news_at=None))
            for table in (deliveries, digests, outbox):
                connection.execute(table.delete())
            connection.execute(readers.update().values(position=last_line, gaps="[]"))
            if self.postgres and changed.rowcount:
                connection.exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql(self.either("PRAGMA wal_checkpoint(TRUNCATE)", "CHECKPOINT"))
        os.sync()

    def wait_for_planning(self) -> None:
        """Until a server's background work has planned the deliveries of every notice."""
        due = sa.exists().where(deliveries.c.due_at <= clock.now())
        left = sa.select(sa.exists().where(_HAS_NEWS) | due)
        with self.connect() as connection:
            wait_until(lambda: not connection.scalar(left), "the background work", seconds=300)

    def warm(self) -> None:
        """Read every database's files, so that the rounds find them in memory."""
        postgres = self.postgres
        files = postgres.folder.glob("data/base/*/*") if postgres else self.folder.glob("*.db")
        # PostgreSQL may remove a file meanwhile.
        subprocess.run(["cat", *files], stdout=subprocess.DEVNULL, check=False)

    def connect(self) -> sa.Connection:
        """A plain connection, on which each statement commits."""
        options = {"poolclass": sa.NullPool, "isolation_level": "AUTOCOMMIT"}
        return sa.create_engine(self.database_url, **options).connect()

    def _config(self) -> dict[str, Any]:
        return {f"NOTICEBAR_{name.upper()}": value for name, value in self.settings.items()}

    def _serving(self, command: list[Any], port: int, **more: Any) -> Any:
        env = clean_environment(**self.settings | more) | {"PYTHONPATH": str(ROOT)}
        return running(Server(command, port, self.folder / f"{port}.log", env=env), "/empty")


def _in_context(app: Flask) -> Iterator[Flask]:
    try:
        with app.app_context():
            yield app
    finally:
        close_site(app)


@contextmanager
def running(server: Server, path: str) -> Iterator[Running]:
    server.start()
    try:
        requests.get(server.url + path, timeout=60).raise_for_status()
        master = psutil.Process(server.process.pid)
        yield Running(server.url, server.port, (master.children() or [master])[0])
    except Exception:
        print(server.output()[-2_000:], file=sys.stderr)
        raise
    finally:
        server.stop()


def checkpoint() -> None:
    """Copy SQLite's log into its file: work that a timing would otherwise leave for later."""
    with runtime().database.read() as connection:
        if connection.dialect.name == "sqlite":
            runtime().database.dialect.run(connection, "PRAGMA wal_checkpoint")
