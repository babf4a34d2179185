"""The statements that store an event. A unique index decides each conflict, so no race can."""

from typing import Any

import sqlalchemy as sa

from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, among_users, given_users, param
from noticebar.db.tables import NAME, Instant
from noticebar.notices.history import SUBJECT
from noticebar.notices.models import (
    EARLIER,
    EXPIRED,
    GROUP_IS_OPEN,
    HOLDS_KEY,
    NO_ACTORS,
    NO_UNDO,
    NoticeRow,
    State,
    events,
    notices,
)

#: An upsert gives each user's notice: the new one, or the one that was in its way.
_HOLDER = (NoticeRow.user_id, NoticeRow.id)


def _insert_event(sql: Dialect) -> Any:
    rows = sql.rows(param("rows", sa.Text), user_id=NAME, notice_id=NAME, dedupe_key=NAME)
    # SQLite needs a WHERE to tell ON CONFLICT from a join's ON.
    source = sa.select(rows, NOW).where(sa.true())
    return sql.insert(events).from_select(["user_id", "notice_id", "dedupe_key", "at"], source)


@Prepared
def claim_dedupe_key(sql: Dialect) -> Any:
    """Returns each user's notice for the event: the offered one, if the event is new."""
    insert = _insert_event(sql)
    forgotten = events.c.at <= param("forgotten_before", Instant)
    return insert.on_conflict_do_update(
        index_elements=events.primary_key,
        set_={
            name: sa.case((forgotten, insert.excluded[name]), else_=events.c[name])
            for name in ("notice_id", "at")
        },
    ).returning(events.c.user_id, events.c.notice_id)


@Prepared
def repoint_dedupe_key(sql: Dialect) -> Any:
    insert = _insert_event(sql)
    return insert.on_conflict_do_update(
        index_elements=events.primary_key, set_={"notice_id": insert.excluded.notice_id}
    )


@Prepared
def release_expired_key(sql: Dialect) -> Any:
    keyed = sa.select(NoticeRow.serial, EXPIRED.label("expired"))
    keyed = keyed.where(HOLDS_KEY, NoticeRow.key == param("key"))
    holders = sql.look_up(keyed, NoticeRow.user_id, given_users(sql))
    expired = sa.select(holders.c.serial).where(holders.c.expired)
    return notices.delete().where(sql.among(NoticeRow.serial, expired)).returning(*SUBJECT)


@Prepared
def close_stale_group(sql: Dialect) -> Any:
    shown_to = sa.select(sql.rows(param("shown_to", sa.Text), user_id=NAME))
    return (
        notices.update()
        .where(among_users(sql, NoticeRow.user_id), NoticeRow.open_group == param("group_hash"))
        .where(NoticeRow.kind == param("kind"))
        .where(
            EXPIRED
            | (NoticeRow.updated_at <= param("window_start", Instant))
            # An event that is not to be shown never joins one that is shown, nor the reverse.
            | (NoticeRow.in_app != NoticeRow.user_id.in_(shown_to))
            # The kind has become sticky. Joined to one with no expiry, the event would never end.
            | (param("is_sticky", sa.Boolean) & NoticeRow.expires_at.is_(None))
        )
        .values(open_group=None)
    )


def _insert_notice(sql: Dialect) -> Any:
    rows = sql.rows(
        param("rows", sa.Text),
        user_id=NAME,
        id=NAME,
        version=sa.BigInteger(),
        in_app=sa.Boolean(),
        for_channels=sa.Boolean(),
        priority=sa.SmallInteger(),
        data=sa.Text(),
    )
    columns = {
        **{name: rows.c[name] for name in ("user_id", "id", "version", "in_app", "priority")},
        **{
            name: param(name, notices.c[name].type)
            for name in ("kind", "category", "origin", "key", "expires_at")
        },
        "data": sa.func.coalesce(rows.c.data, param("data", sa.Text)),
        "group_key": param("group_key"),
        "open_group": param("group_hash"),
        "state": sa.literal(State.UNREAD.value),
        "count": sa.literal(1),
        "created_at": NOW,
        "updated_at": NOW,
        "news_at": sa.case((rows.c.for_channels, NOW)),
        "may_send": param("use_channels", sa.Boolean),
        # Nobody will ever read a notice that only a channel shows, so its retention starts at once.
        "settled_at": sa.case((rows.c.for_channels & ~rows.c.in_app, NOW)),
    }
    source = sa.select(*(value.label(name) for name, value in columns.items())).where(sa.true())
    return sql.insert(notices).from_select(list(columns), source)


insert = Prepared(_insert_notice)


def _on_held_key(statement: Any, changes: dict[str, Any]) -> Any:
    return statement.on_conflict_do_update(
        index_elements=[NoticeRow.key, NoticeRow.user_id], index_where=HOLDS_KEY, set_=changes
    ).returning(*_HOLDER)


def _newest(statement: Any, *names: str) -> dict[str, Any]:
    new = statement.excluded
    always = ("data", "version", "updated_at", "category", "priority", "settled_at", "may_send")
    # News keeps its first time, so that a steady stream cannot put off what is to be sent.
    news_at = sa.func.coalesce(NoticeRow.news_at, new.news_at)
    return {name: new[name] for name in (*always, *names)} | {
        "news_at": news_at,
        "actor_mark": None,
    }


@Prepared
def keep_key_holder(sql: Dialect) -> Any:
    # It changes nothing, but unlike DO NOTHING it returns the holder.
    return _on_held_key(_insert_notice(sql), {"count": NoticeRow.count})


@Prepared
def rewrite_key_holder(sql: Dialect) -> Any:
    statement = _insert_notice(sql)
    new = statement.excluded
    keeps_expiry = param("keep_expiry", sa.Boolean) & new.expires_at.is_(None)
    return _on_held_key(
        statement,
        _newest(statement, "kind", "state", "origin", "in_app", "snoozed_until")
        | NO_UNDO
        | NO_ACTORS
        | {"expires_at": sa.case((keeps_expiry, NoticeRow.expires_at), else_=new.expires_at)},
    )


@Prepared
def collapse_into_group(sql: Dialect) -> Any:
    statement = _insert_notice(sql)
    new = statement.excluded
    mark = sa.func.coalesce("," + sa.cast(NoticeRow.actor_mark, sa.Text), "")
    displaced = "[" + sa.cast(NoticeRow.updated_at, sa.Text) + "," + NoticeRow.data + mark + "]"
    shifted = [displaced, *(notices.c[name] for name in EARLIER[:-1])]
    both_expire = NoticeRow.expires_at.is_not(None) & new.expires_at.is_not(None)
    return statement.on_conflict_do_update(
        index_elements=[NoticeRow.user_id, NoticeRow.open_group, NoticeRow.kind],
        index_where=GROUP_IS_OPEN,
        set_=_newest(statement)
        | dict(zip(EARLIER, shifted, strict=True))
        | {
            "count": NoticeRow.count + 1,
            "expires_at": sa.case(
                (both_expire, sql.greatest(NoticeRow.expires_at, new.expires_at))
            ),
        },
    ).returning(*_HOLDER)
