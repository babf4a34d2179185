"""Nodes that share a database must share a secret, or each refuses what the others signed."""

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from werkzeug.security import check_password_hash, generate_password_hash

from noticebar.core.settings import SetupError
from noticebar.db.database import Database
from noticebar.operations.models import FingerprintRow, fingerprints

DISAGREEMENT = (
    "This node's secret is not the one that its database is used with, so sign-ins and links in "
    "mail would fail. Set NOTICEBAR_SECRET_KEY to the other nodes' secret (if they generated it, "
    "it is in their data folder). To change the secret on purpose, run `noticebar secret adopt`."
)


def claim(database: Database, secret: str) -> None:
    """Raise SetupError unless this is the installation's secret. The first to ask decides."""
    if _stored(database) is None:
        with database.write() as connection:
            connection.execute(_insert(database, secret).on_conflict_do_nothing())
    if disagrees(database, secret):
        raise SetupError(DISAGREEMENT)


def disagrees(database: Database, secret: str) -> bool:
    stored = _stored(database)
    return stored is not None and not check_password_hash(stored, secret)


def adopt(database: Database, secret: str) -> None:
    """Make this the installation's secret."""
    insert = _insert(database, secret)
    replace = {"fingerprint": insert.excluded.fingerprint}
    with database.write() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=replace))


def _stored(database: Database) -> str | None:
    with database.read() as connection:
        fingerprint: str | None = connection.scalar(sa.select(FingerprintRow.fingerprint))
    return fingerprint


def _insert(database: Database, secret: str) -> sqlite.Insert | postgresql.Insert:
    # A slow, salted hash: an operator may have chosen a secret that can be guessed.
    fingerprint = generate_password_hash(secret)
    return database.dialect.insert(fingerprints).values(id=1, fingerprint=fingerprint)
