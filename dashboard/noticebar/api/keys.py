"""API keys: shown once, stored as a hash, and looked up on every request."""

import logging
import secrets
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal, NamedTuple

import sqlalchemy as sa
from flask import Request
from sqlalchemy.exc import SQLAlchemyError

from noticebar.api.models import ApiKeyRow, api_keys
from noticebar.api.problems import Problem
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.translation import _
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, param
from noticebar.db.shared_read import shared_read

log = logging.getLogger("noticebar")
Scope = Literal["send", "full"]
MAX_NAME_LENGTH = 100
_PREFIX_LENGTH = 9
_USE_RECORDED_EVERY = timedelta(minutes=1)
_USE_WAIT_SECONDS = 0.5
_ACTIVE = ApiKeyRow.revoked_at.is_(None)


class Key(NamedTuple):
    id: str
    name: str
    scope: Scope
    prefix: str
    created_at: datetime
    last_used_at: datetime | None


def clean_name(typed: str) -> str:
    """Raises ValueError, with a sentence for whoever typed it."""
    name = " ".join(typed.split())
    if not name:
        raise ValueError(_("Give the key a name, such as that of the service that will use it."))
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(
            _("A key's name can have at most %(most)s characters.", most=MAX_NAME_LENGTH)
        )
    if not name.isprintable():
        raise ValueError(_("A key's name cannot contain control characters."))
    return name


def add(name: str, scope: Scope = "full") -> str:
    """Make a key and return its secret."""
    secret = f"nb_{secrets.token_hex(24)}"
    insert = api_keys.insert().values(
        id=new_id(),
        name=clean_name(name),
        scope=scope,
        prefix=secret[:_PREFIX_LENGTH],
        digest=_digest(secret),
        created_at=clock.now(),
    )
    with runtime().database.write() as connection:
        connection.execute(insert)
    return secret


def active() -> list[Key]:
    query = (
        sa.select(*api_keys.c[Key._fields])
        .where(_ACTIVE)
        .order_by(ApiKeyRow.created_at.desc(), ApiKeyRow.id)
    )
    with runtime().database.read() as connection:
        return [Key(*row) for row in connection.execute(query)]


def matching(typed: str) -> list[Key]:
    """The active keys that have this id, name or secret."""
    words = " ".join(typed.split())
    with runtime().database.read() as connection:
        by_secret = {Key(*row).id for row in _by_digest(connection, digest=_digest(words))}
    return [
        key
        for key in active()
        if key.id in by_secret or words.casefold() in (key.id, key.name.casefold())
    ]


def revoke(key_id: str) -> str | None:
    """Return the key's name, or None if it was not active."""
    update = api_keys.update().where(ApiKeyRow.id == key_id, _ACTIVE).values(revoked_at=clock.now())
    with runtime().database.write() as connection:
        name: str | None = connection.scalar(update.returning(ApiKeyRow.name))
    return name


def authenticate(request: Request, scope: Scope = "send") -> Key:
    """The request's key, if it has at least `scope`. Otherwise raises a 401 or 403 answer."""
    scheme, _, secret = request.environ.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    if scheme.lower() != "bearer":
        raise _refusal(401, "Send an API key in the header Authorization: Bearer <key>.")
    current = runtime()
    # Never cached, so a revocation holds in every worker from the next request on.
    if not (rows := shared_read(_by_digest, digest=_digest(secret.strip()))):
        raise _refusal(401, "This API key is unknown or was revoked.", "invalid_token")
    key = Key(*rows[0])
    _record_use(current, key)
    if scope == "full" and key.scope != "full":
        raise _refusal(403, "This key can only send. Use a full key.", "insufficient_scope")
    return key


def _refusal(status: int, detail: str, code: str | None = None) -> Problem:
    challenge = 'Bearer realm="noticebar"' + (f', error="{code}"' if code else "")
    return Problem(status, detail, headers={"WWW-Authenticate": challenge})


def _digest(secret: str) -> str:
    # The secret is 192 random bits, so a slow hash would protect nothing more.
    return sha256(secret.encode(errors="replace")).hexdigest()


@Prepared
def _by_digest(sql: Dialect) -> sa.Executable:
    return sa.select(*api_keys.c[Key._fields]).where(ApiKeyRow.digest == param("digest"), _ACTIVE)


def _attempts_to_record(_current: Runtime) -> dict[str, datetime]:
    return {}


def _record_use(current: Runtime, key: Key) -> None:
    """Writes once a minute at most, and a database that takes no writes fails no read."""
    now = clock.now()
    attempts = current.service(_attempts_to_record)
    for last in (key.last_used_at, attempts.get(key.id)):
        if last and now - last < _USE_RECORDED_EVERY:
            return
    attempts[key.id] = now
    try:
        with current.database.write(min(_USE_WAIT_SECONDS, current.database.wait)) as connection:
            connection.execute(
                api_keys.update().where(ApiKeyRow.id == key.id).values(last_used_at=now)
            )
    except SQLAlchemyError:
        log.warning("The use of the API key %r could not be recorded", key.name)
