"""The installation that is measured: 100,000 users with ten notices each, five of them unread."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
import requests
import sqlalchemy as sa
from flask import Flask

from benchmarks.size import scaled
from noticebar import notify_many
from noticebar.api import keys
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.notices.models import NoticeRow, notices
from noticebar.site.accounts.passwords import digest_of
from noticebar.site.database import db
from noticebar.site.factory import create_app
from noticebar.site.models import SignIn, User
from noticebar.site.projects import projects
from tests.support.databases import Postgres
from tests.support.processes import ROOT, Server, clean_environment, free_port
from tests.support.site import close_site

# Ids end in 0, which leaves room between them for the users of the tenfold store.
USERS = [f"{number:023x}0" for number in range(scaled(100_000))]
SIGNED_IN = USERS[::10]
NOT_SIGNED_IN = sorted(set(USERS) - set(SIGNED_IN))
#: These have projects, and ask for pages.
READERS = SIGNED_IN[::10]
BUSY_USER = "b" * 23 + "0"
PAYLOAD = {
    "title": "Your export is ready",
    "body": "It is kept for seven days.",
    "url": "/exports/7",
}


@dataclass
class Running:
    url: str
    port: int
    overleaf_url: str
    worker: psutil.Process


@dataclass
class Store:
    folder: Path
    postgres: Postgres | None
    name: str = "bench"

    @property
    def settings(self) -> dict[str, Any]:
        sqlite = f"sqlite:///{self.folder / self.name}.db"
        return {
            "data_dir": self.folder,
            "database_url": self.postgres.url(self.name) if self.postgres else sqlite,
            # The limit is not what is measured.
            "api_requests_per_second": 1_000_000,
        }

    @contextmanager
    def app(self) -> Iterator[Flask]:
        app = create_app(**{f"NOTICEBAR_{k.upper()}": v for k, v in self.settings.items()})
        with app.app_context():
            yield app
        close_site(app)

    @contextmanager
    def serve(self) -> Iterator[Running]:
        port, overleaf = free_port(), f"127.0.0.1:{free_port()}"
        command = [sys.executable, "-m", "benchmarks.served", f"127.0.0.1:{port}", overleaf]
        env = clean_environment(**self.settings) | {"PYTHONPATH": str(ROOT)}
        with running(
            Server(command, port, self.folder / "server.log", env=env), "/empty"
        ) as worker:
            yield Running(f"http://127.0.0.1:{port}", port, f"http://{overleaf}", worker)

    @cached_property
    def credentials(self) -> dict[str, Any]:
        """An API `key`, and `cookies` by user."""
        credentials: dict[str, Any] = json.loads((self.folder / "credentials.json").read_text())
        return credentials

    def fill(self) -> None:
        if self.postgres:
            self.postgres.execute(f"CREATE DATABASE {self.name}")
        with self.app() as app:
            for number in range(10):
                if number == 5:
                    _execute(notices.update().values(state="read", settled_at=clock.now()))
                for start in range(0, len(USERS), 10_000):
                    some = USERS[start : start + 10_000]
                    notify_many(some, "message", PAYLOAD, key=f"key-{number}")
            _add_the_busy_user()
            credentials = {"key": keys.add("bench"), "cookies": _sign_in(app)}
            for user_id in [*READERS, BUSY_USER]:
                for name in ("Thesis draft", "Grant proposal", "Field notes"):
                    projects.create(user_id, name)
        (self.folder / "credentials.json").write_text(json.dumps(credentials))
        self._settle()

    @contextmanager
    def tenfold(self) -> Iterator["Store"]:
        """A copy with ten times the notices."""
        with self._copy("tenfold") as larger:
            larger._multiply()
            larger._settle()
            yield larger

    def warm(self) -> None:
        """Read every database's files, so that the rounds find them in memory."""
        os.sync()
        postgres = self.postgres
        files = postgres.folder.glob("data/base/*/*") if postgres else self.folder.glob("*.db")
        subprocess.run(["cat", *files], stdout=subprocess.DEVNULL, check=True)

    @contextmanager
    def _copy(self, name: str) -> Iterator["Store"]:
        copy, file = Store(self.folder, self.postgres, name), self.folder / f"{name}.db"
        if self.postgres:
            self.postgres.execute(f"CREATE DATABASE {name} TEMPLATE {self.name}")
            yield copy
            self.postgres.drop_database(self.postgres.url(name))
        else:
            with self.app():
                checkpoint()
            shutil.copy(self.folder / f"{self.name}.db", file)
            yield copy
            file.unlink()

    def _multiply(self) -> None:
        with self.app():
            originals = NoticeRow.user_id.endswith("0") & (NoticeRow.user_id != BUSY_USER)
            for digit in "123456789":
                user_id = sa.func.substr(NoticeRow.user_id, 1, 23).concat(digit)
                notice_id = sa.literal(digit * 2).concat(sa.func.substr(NoticeRow.id, 3))
                _copy_notices(originals, user_id=user_id, id=notice_id)

    def _settle(self) -> None:
        """Do now what autovacuum would do in the middle of a round."""
        if self.postgres:
            with self.app(), runtime().database.read(wait=3600) as connection:
                connection.exec_driver_sql("VACUUM ANALYZE")
                connection.exec_driver_sql("CHECKPOINT")


@contextmanager
def running(server: Server, path: str) -> Iterator[psutil.Process]:
    """Give the process that answers: the server's one worker, or else the server."""
    server.start()
    try:
        requests.get(server.url + path, timeout=60).raise_for_status()
        master = psutil.Process(server.process.pid)
        yield (master.children() or [master])[0]
    finally:
        server.stop()


def checkpoint() -> None:
    """Copy SQLite's log into its file: work that a timing would otherwise leave for later."""
    with runtime().database.read() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA wal_checkpoint").all()


def _execute(statement: sa.Executable) -> None:
    with runtime().database.write(wait=3600) as connection:
        if connection.dialect.name == "sqlite":
            # Only while building: with the usual 2 MB, a million rows spill to disk many times.
            connection.exec_driver_sql("PRAGMA cache_size = -2000000")
        connection.execute(statement)


def _copy_notices(which: Any, **changes: Any) -> None:
    columns = {column.name: column for column in notices.c if column.name != "serial"} | changes
    source = sa.select(*(value.label(name) for name, value in columns.items())).where(which)
    _execute(notices.insert().from_select(list(columns), source))


def _add_the_busy_user() -> None:
    """100,000 unread notices, of which five have a key, as any other user has."""
    notice_id = sa.literal("ff").concat(sa.func.substr(NoticeRow.id, 3))
    busy = {"user_id": sa.literal(BUSY_USER), "version": NoticeRow.serial, "key": sa.null()}
    _copy_notices(NoticeRow.key == "key-9", id=notice_id, **busy)
    for number in range(5):
        notify_many([BUSY_USER], "message", PAYLOAD, key=f"key-{number}")


def _sign_in(app: Flask) -> dict[str, str]:
    """The rows and cookies that signing in makes, without 10,000 password checks."""
    signer = app.session_interface.get_signing_serializer(app)  # type: ignore[attr-defined]
    now, cookies = clock.now(), {}
    for user_id in [*SIGNED_IN, BUSY_USER]:
        email = f"{user_id}@example.org"
        db.session.add(User(id=user_id, email=email, name="Ada", is_admin=False, created_at=now))
    db.session.flush()
    for user_id in [*SIGNED_IN, BUSY_USER]:
        token = secrets.token_urlsafe(32)
        expires_at = now + timedelta(days=1)
        db.session.add(
            SignIn(token_digest=digest_of(token), user_id=user_id, expires_at=expires_at)
        )
        session = {
            "_user_id": token,
            "_id": secrets.token_hex(64),
            "_fresh": True,
            "_permanent": True,
            "csrf_token": secrets.token_hex(20),
            "known_as": (f"{user_id}@example.org", secrets.token_hex(8)),
        }
        cookies[user_id] = f"{app.config['SESSION_COOKIE_NAME']}={signer.dumps(session)}"
    db.session.commit()
    return cookies
