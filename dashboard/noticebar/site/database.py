"""The standalone app's own `db`, as any host has one."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.orm import Session

from noticebar.core.runtime import runtime
from noticebar.core.settings import Settings
from noticebar.db import migrate
from noticebar.db.database import Database, opened
from noticebar.db.dialects import dialect_at
from noticebar.site import storage
from noticebar.site.models import Base, Lock

SITE = migrate.History("site", "noticebar_site_version")
HISTORIES = (migrate.NOTICEBAR, SITE)

db = SQLAlchemy(metadata=Base.metadata)


def connect(app: Flask, settings: Settings) -> None:
    url, wait = storage.database_url(settings), settings.database_wait_seconds
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = dialect_at(url).engine_options(wait)
    db.init_app(app)
    storage.create_sqlite_file(url)
    with app.app_context():
        dialect_at(url).set_up_engine(db.engine, wait)


def database_of(settings: Settings, wait: float) -> AbstractContextManager[Database]:
    """The database that the settings name, as it is: not migrated, and with no app."""
    url = storage.database_url(settings)
    storage.create_sqlite_file(url)
    return opened(url, wait)


def upgrade() -> None:
    """Create or migrate the tables of the site and of the extension, together."""
    migrate.upgrade(runtime().database, *HISTORIES, is_ours_alone=True)


@contextmanager
def transaction() -> Iterator[Session]:
    """Change accounts or projects. What the block passes to notify() commits with it.

    These changes are short and come at the pace of people, so they take turns: what a block has
    checked, such as that another admin is left, is still true when it commits.
    """
    session, database = db.session(), runtime().database
    take_the_lock = database.dialect.insert(Base.metadata.tables[Lock.__tablename__])
    try:
        with database.as_guest(session.connection()):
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
