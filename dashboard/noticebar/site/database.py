"""The standalone app's own `db`, as any host has one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import event
from sqlalchemy.orm import Session

from noticebar.core.runtime import runtime
from noticebar.core.settings import Settings
from noticebar.db import migrate
from noticebar.db.dialects import POSTGRES, SQLITE
from noticebar.site import storage
from noticebar.site.models import Base, Lock

SITE = migrate.History("site", "noticebar_site_version")
HISTORIES = (migrate.NOTICEBAR, SITE)
WAL_PAGES = 10_000

db = SQLAlchemy(metadata=Base.metadata)


def connect(app: Flask, settings: Settings) -> None:
    url = storage.database_url(settings)
    dialect = SQLITE if url.get_backend_name() == SQLITE.name else POSTGRES
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = dialect.engine_options(settings.database_wait_seconds)
    db.init_app(app)
    if dialect is SQLITE:
        storage.create_sqlite_file(url)
        with app.app_context():
            event.listen(db.engine, "connect", SQLITE.make_durable)
            event.listen(db.engine, "connect", _enforce_foreign_keys)


def checkpoint_seldom(app: Flask) -> None:
    """Let SQLite's log reach 40 MB, not 4: many pages then change twice but are copied once."""

    def set_limit(connection: Any, _record: object) -> None:
        connection.cursor().execute(f"PRAGMA wal_autocheckpoint={WAL_PAGES}")

    with app.app_context():
        if runtime().database.dialect is SQLITE:
            for engine in (db.engine, runtime().database.engine):
                event.listen(engine, "connect", set_limit)


def _enforce_foreign_keys(connection: Any, _record: object) -> None:
    connection.cursor().execute("PRAGMA foreign_keys=ON")


def upgrade() -> None:
    """Create or migrate the tables of the site and of the extension, together."""
    database = runtime().database
    if database.dialect is SQLITE:
        with database.read() as connection:
            if connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":
                # This refuses a newer release's file before the pragma rewrites its header.
                for history in HISTORIES:
                    history.is_current(connection)
                connection.exec_driver_sql("PRAGMA journal_mode=WAL").all()
    migrate.upgrade(database, *HISTORIES)


@contextmanager
def transaction() -> Iterator[Session]:
    """Change accounts or projects. What the block passes to notify() commits with it.

    These changes are short and come at the pace of people, so they take turns: what a block has
    checked, such as that another admin is left, is still true when it commits.
    """
    session, database = db.session(), runtime().database
    take_the_lock = database.dialect.insert(Base.metadata.tables[Lock.__tablename__])
    try:
        with database.dialect.bounded_lock_wait(session.connection(), database.wait):
            session.execute(
                take_the_lock.values(name="site").on_conflict_do_update(
                    index_elements=["name"], set_={"name": "site"}
                )
            )
            session.expire_all()
            yield session
        session.commit()
    except BaseException:
        session.rollback()
        raise
