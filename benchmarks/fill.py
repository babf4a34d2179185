"""Fills a store: the real code makes one user's notices, and SQL copies them to the others."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from flask import Flask

from benchmarks import host
from benchmarks.store import (
    BUSY_USER,
    NOTHING_UNREAD,
    OTHER_LANGUAGES,
    PAYLOAD,
    READERS,
    SIGNED_IN,
    THREE_UNREAD,
    USERS,
    Store,
)
from noticebar import mark_read, notify, unread_count
from noticebar.api import keys
from noticebar.broadcasts.models import UserTag
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices.history import history
from noticebar.notices.models import notices
from noticebar.preferences.languages import languages
from noticebar.site.accounts.passwords import digest_of
from noticebar.site.models import Member, Project, SignIn, User
from noticebar.testing import run_background_work

# Both counts are prime, so that every group of users has its share of each.
_LOCALES, _ORGANISATIONS = ["en"] * 10 + OTHER_LANGUAGES, 101
_MODEL, _WITH_COOKIES = USERS[0], [*SIGNED_IN, BUSY_USER]
_KEYS = [f"key-{number}" for number in range(10)]
_FOR_LOADING = {
    "sqlite": ["journal_mode=OFF", "synchronous=OFF", "cache_size=-1000000", "threads=2"],
    "postgresql": ["maintenance_work_mem='1GB'", "work_mem='256MB'", "synchronous_commit=off"],
}


def fill(store: Store, times: int = 1) -> None:
    """With `times`, up to ten, it has that many times the users and notices."""
    store.empty_database(store.name)
    with store.app() as app:
        credentials = {"key": keys.add("bench"), "cookies": _sign_in(app)}
    with store.host() as app:
        _add_the_hosts_users()
        for key in _KEYS:
            assert notify(_MODEL, "message", PAYLOAD, key=key).status == "created"
        for key in _KEYS[:5]:
            assert mark_read(_MODEL, key=key) == 1
        run_background_work(app)
        credentials["host_cookies"] = {
            user: _cookie(app, user_id=user, csrf_token=secrets.token_hex(20))
            for user in _WITH_COOKIES
        }
    (store.folder / f"{store.name}.json").write_text(json.dumps(credentials))

    with _loading(store) as connection:
        # A rebuilt index has full pages on SQLite, which later inserts would all have to split.
        # So there it is done only for the larger store, which is only read.
        rebuilt = (notices, history) if store.postgres or times > 1 else ()
        with _without_indexes(connection, rebuilt):
            _copy_the_model(connection, times)
        for users, read in [(NOTHING_UNREAD, _KEYS[5:]), (THREE_UNREAD, _KEYS[5:7])]:
            theirs = notices.c.user_id.in_(users) & notices.c.key.in_(read)
            as_read = {"state": "read", "settled_at": clock.now(), "may_send": False}
            connection.execute(notices.update().where(theirs).values(as_read))
    with store.host():
        with runtime().database.write(wait=600) as connection:
            feed.mark_changed(connection, [*USERS, BUSY_USER])
        for key in _KEYS[:5]:
            notify(BUSY_USER, "message", PAYLOAD, key=key)
        some = (USERS[-1], NOTHING_UNREAD[0], THREE_UNREAD[0], BUSY_USER)
        assert [unread_count(user) for user in some] == [5, 0, 3, len(USERS) + 5]
    # The busy user's news makes this vacuum too.
    store.settle()


def _add_the_hosts_users() -> None:
    """With the language and tags that the standalone app would have stored for them."""
    host.db.create_all()
    pro = set(NOTHING_UNREAD)
    users = [
        {
            "id": user,
            "email": f"{user}@example.org",
            "name": "Ada",
            "locale": _LOCALES[number % len(_LOCALES)],
            "organisation": str(number % _ORGANISATIONS),
            "plan": "pro" if user in pro else "free",
        }
        for number, user in enumerate([*USERS, BUSY_USER])
    ]
    # The busy user's page is compared with the first user's.
    users[-1] |= {name: users[0][name] for name in ("locale", "organisation")}
    table, user = host.User.__table__, host.User
    with host.db.engine.begin() as connection:
        connection.execute(table.insert(), users)
        chosen = sa.select(user.id, user.locale, user.locale.label("seen"))
        connection.execute(languages.insert().from_select(["user_id", "chosen", "seen"], chosen))
        for tag in ("org:" + user.organisation, "plan:" + user.plan):
            tags = sa.select(user.id, tag)
            connection.execute(sa.insert(UserTag).from_select(["user_id", "tag"], tags))


def _copy_the_model(connection: sa.Connection, times: int) -> None:
    user = host.User.__table__.c.id
    others = user.not_in([_MODEL, BUSY_USER])

    def copy(table: sa.Table, model: Any, changes: dict[str, Any], to: Any = others) -> None:
        values = {
            column.name: sa.literal(model[column.name], column.type)
            for column in table.c
            if column.name != "serial" and model[column.name] is not None
        } | changes
        source = sa.select(*values.values()).select_from(user.table).where(to).order_by(user)
        connection.execute(table.insert().from_select(list(values), source))

    def ending_in(digit: int, start: str, length: int) -> Any:
        """`start`, and then the last `length` digits of the user's id."""
        return start + sa.func.substr(user, 25 - length, length - 1, type_=sa.Text) + str(digit)

    models = notices.select().order_by(notices.c.serial)
    for notice in connection.execute(models).mappings().all():
        first_line = history.select().filter_by(notice_id=notice["id"]).order_by("serial").limit(1)
        line = connection.execute(first_line).mappings().one()
        for digit in range(times):
            notice_id, user_id = ending_in(digit, notice["id"][:16], 8), ending_in(digit, "", 24)
            copy(notices, notice, {"id": notice_id, "user_id": user_id})
            if digit == 0:
                copy(history, line, {"notice_id": notice_id, "user_id": user_id})
    busy = {
        "id": ending_in(0, "f" * 16, 8),
        "user_id": sa.literal(BUSY_USER),
        "version": sa.func.row_number().over(order_by=user),
        "key": sa.null(),
    }
    copy(notices, notice, busy, to=user != BUSY_USER)


@contextmanager
def _loading(store: Store) -> Iterator[sa.Connection]:
    """A connection that is quick and not durable. Its settings end with it."""
    with store.connect() as connection:
        for setting in _FOR_LOADING[connection.dialect.name]:
            connection.exec_driver_sql(f"{store.either('PRAGMA', 'SET')} {setting}")
        yield connection
        if not store.postgres:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")


@contextmanager
def _without_indexes(connection: sa.Connection, tables: tuple[sa.Table, ...]) -> Iterator[None]:
    indexes = [index for table in tables for index in table.indexes]
    for index in indexes:
        index.drop(connection)
    yield
    for index in indexes:
        index.create(connection)


def _sign_in(app: Flask) -> dict[str, str]:
    """The rows and cookies that signing in makes, without 10,000 password checks."""
    now, tokens = clock.now(), {user: secrets.token_urlsafe(32) for user in _WITH_COOKIES}
    expires_at = now + timedelta(days=1)
    account = {"name": "Ada", "is_admin": False, "created_at": now}
    projects = [
        {"id": new_id(), "name": name, "owner_id": user, "updated_at": now}
        for user in [*READERS, BUSY_USER]
        for name in ("Thesis draft", "Grant proposal", "Field notes")
    ]
    rows = {
        User: [account | {"id": user, "email": f"{user}@example.org"} for user in tokens],
        SignIn: [
            {"token_digest": digest_of(token), "user_id": user, "expires_at": expires_at}
            for user, token in tokens.items()
        ],
        Project: projects,
        Member: [
            {"project_id": each["id"], "user_id": each["owner_id"], "joined_at": now}
            for each in projects
        ],
    }
    with runtime().database.write() as connection:
        for model, values in rows.items():
            connection.execute(sa.insert(model), values)
    return {
        user: _cookie(
            app,
            _user_id=token,
            _id=secrets.token_hex(64),
            _fresh=True,
            _permanent=True,
            csrf_token=secrets.token_hex(20),
            known_as=(f"{user}@example.org", secrets.token_hex(8)),
        )
        for user, token in tokens.items()
    }


def _cookie(app: Flask, **session: Any) -> str:
    signer = app.session_interface.get_signing_serializer(app)  # type: ignore[attr-defined]
    return f"{app.config['SESSION_COOKIE_NAME']}={signer.dumps(session)}"
