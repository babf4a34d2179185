"""The browsers in which a user has turned push on."""

from collections.abc import Collection
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.channels.push.models import DeviceRow, ReceiptRow
from noticebar.channels.push.subscription import Subscription
from noticebar.core import clock
from noticebar.core.fields import MAX_NAME_LENGTH
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.batches import in_batches
from noticebar.db.dialects import dialect_of

Device = sa.Row[Any]
LIFETIME = timedelta(days=30)
MAX_DEVICES = 20
# Longer than the outbox goes on trying.
_RECEIPTS_KEPT = timedelta(days=7)


def add(
    user_id: str,
    subscription: Subscription,
    *,
    site: str,
    browser: str | None = None,
    system: str | None = None,
) -> tuple[Device, bool]:
    """The device, and whether it is new to the user. One that they have is renewed."""
    now, endpoint = clock.now(), subscription.endpoint
    theirs = DeviceRow.user_id == user_id
    with turns.locked(user_id) as connection:
        known = connection.execute(_live(theirs, _at(endpoint))).first()
        fresh = {"id": new_id(), "created_at": now, "browser": browser, "system": system}
        values = (known._asdict() if known else fresh) | subscription.keys.model_dump()
        values |= {"user_id": user_id, "site": site[:MAX_NAME_LENGTH], "seen_at": now}
        values |= {"endpoint": endpoint, "endpoint_hash": _hash(endpoint)}
        # A browser has one user at a time, so the device passes from any other to this one.
        insert = dialect_of(connection).insert(DeviceRow.__table__).values(values)
        upsert = insert.on_conflict_do_update(index_elements=["endpoint_hash"], set_=values)
        connection.execute(upsert)
        others = sa.select(DeviceRow.id).where(theirs, ~_at(endpoint))
        surplus = others.order_by(DeviceRow.seen_at.desc()).offset(MAX_DEVICES - 1)
        connection.execute(sa.delete(DeviceRow).where(DeviceRow.id.in_(surplus)))
        return connection.execute(_live(_at(endpoint))).one(), known is None


def of_user(user_id: str) -> list[Device]:
    """Newest first."""
    return _read(_live(DeviceRow.user_id == user_id).order_by(DeviceRow.created_at.desc()))


def with_id(device_id: str) -> Device | None:
    return next(iter(_read(_live(DeviceRow.id == device_id))), None)


def with_endpoint(endpoint: str) -> Device | None:
    return next(iter(_read(_live(_at(endpoint)))), None)


def owners_among(connection: Connection, user_ids: Collection[str]) -> set[str]:
    query = _live(DeviceRow.user_id.in_(user_ids)).with_only_columns(DeviceRow.user_id)
    return set(connection.scalars(query))


def renew(device: Device) -> None:
    _write(sa.update(DeviceRow).where(DeviceRow.id == device.id).values(seen_at=clock.now()))


def pause(device: Device, until: datetime) -> None:
    _write(sa.update(DeviceRow).where(DeviceRow.id == device.id).values(paused_until=until))


def remove(user_id: str, device_id: str) -> bool:
    """False if the user has no such device."""
    named = (DeviceRow.user_id == user_id) & (DeviceRow.id == device_id)
    return _write(sa.delete(DeviceRow).where(named)) > 0


def remove_all(connection: Connection, user_id: str) -> None:
    connection.execute(sa.delete(DeviceRow).where(DeviceRow.user_id == user_id))


def for_message(user_id: str, message: str) -> list[Device]:
    """The user's devices, each with `has_it`."""
    receipt = sa.exists().where(
        ReceiptRow.user_id == user_id,
        ReceiptRow.message == message,
        ReceiptRow.device_id == DeviceRow.id,
    )
    return _read(_live(DeviceRow.user_id == user_id).add_columns(receipt.label("has_it")))


def note_receipt(device: Device, message: str) -> None:
    with runtime().database.write() as connection:
        # The user may have been erased while it was on its way.
        feed.lock_users(connection, [device.user_id])
        if connection.execute(_live(DeviceRow.id == device.id)).first():
            insert = dialect_of(connection).insert(ReceiptRow.__table__)
            receipt = {"user_id": device.user_id, "message": message, "device_id": device.id}
            connection.execute(insert.values(**receipt, at=clock.now()).on_conflict_do_nothing())


def purge() -> None:
    now = clock.now()
    _delete(DeviceRow.id, DeviceRow.seen_at <= now - LIFETIME)
    _delete(ReceiptRow.at, ReceiptRow.at <= now - _RECEIPTS_KEPT)


def _delete(column: Any, is_old: ColumnElement[bool]) -> None:
    delete = sa.delete(column.table).where(is_old)
    in_batches(
        sa.select(column).where(is_old),
        lambda connection, rows: connection.execute(delete.where(column.in_([r[0] for r in rows]))),
    )


def _live(*conditions: ColumnElement[bool]) -> sa.Select[Any]:
    has_not_lapsed = DeviceRow.seen_at > clock.now() - LIFETIME
    return sa.select(DeviceRow.__table__).where(has_not_lapsed, *conditions)


def _at(endpoint: str) -> ColumnElement[bool]:
    return DeviceRow.endpoint_hash == _hash(endpoint)


def _hash(endpoint: str) -> str:
    return sha256(endpoint.encode()).hexdigest()


def _read(query: sa.Select[Any]) -> list[Device]:
    with runtime().database.read() as connection:
        return list(connection.execute(query))


def _write(statement: sa.Update | sa.Delete) -> int:
    with runtime().database.write() as connection:
        return connection.execute(statement).rowcount
