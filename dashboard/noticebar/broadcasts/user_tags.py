"""Users' stored tags, which apply wherever a recipient comes with none of its own."""

import csv
import io
from collections.abc import Collection, Iterable

import sqlalchemy as sa
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection

from noticebar.broadcasts.models import UserTag
from noticebar.core.fields import describe
from noticebar.core.recipient import Tags
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, among_users, as_users

_tags = TypeAdapter[frozenset[str] | None](Tags | None)


def replace(connection: Connection, user_id: str, tags: Iterable[str] | None) -> None:
    """None, or no tags, clears them. The user's open tabs follow when the transaction commits."""
    try:
        new = _tags.validate_python(tags) or frozenset()
    except ValidationError as error:
        raise ValueError(f"tags: {describe(error)}") from None
    feed.lock_users(connection, [user_id])
    if new == of_users(connection, [user_id])[user_id]:
        return
    feed.mark_changed(connection, [user_id])
    connection.execute(sa.delete(UserTag).where(UserTag.user_id == user_id))
    if new:
        connection.execute(sa.insert(UserTag), [{"user_id": user_id, "tag": tag} for tag in new])


def save(user_id: str, tags: Iterable[str] | None) -> None:
    with turns.locked(user_id) as connection:
        replace(connection, user_id, tags)


def of_users(connection: Connection, user_ids: Collection[str]) -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = {user_id: set() for user_id in user_ids}
    for row in _of_users(connection, users=as_users(user_ids)):
        found[row.user_id].add(row.tag)
    return {user_id: frozenset(tags) for user_id, tags in found.items()}


def of_user(user_id: str) -> frozenset[str]:
    with runtime().database.read() as connection:
        return of_users(connection, [user_id])[user_id]


def split(typed: str) -> list[str]:
    """A form's field, with commas between its entries. One that holds a comma is in quotes."""
    rows = csv.reader(typed[: csv.field_size_limit()].splitlines(), skipinitialspace=True)
    return [entry.strip() for row in rows for entry in row if entry.strip()]


def joined(entries: Iterable[str] | None) -> str:
    return ", ".join(map(_quoted, sorted(entries or ())))


def _quoted(entry: str) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow([entry])
    return text.getvalue()


@Prepared
def _of_users(sql: Dialect) -> sa.Executable:
    return sa.select(UserTag.user_id, UserTag.tag).where(among_users(sql, UserTag.user_id))
