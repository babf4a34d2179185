"""Each user's language: the one that was chosen for them, and the one last seen on a page."""

from contextlib import suppress

import sqlalchemy as sa
from flask import Response, after_this_request, request
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core.access import current_recipient
from noticebar.core.catalogues import Catalogues
from noticebar.core.locale_choice import PageLocale
from noticebar.core.locales import closest, locale_named, own_name
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime, runtime
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import USER, Prepared
from noticebar.db.tables import Model

#: The standalone app's picker sets it, for visitors.
COOKIE = "noticebar_locale"


class LanguageRow(Model):
    __tablename__ = "noticebar_languages"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    chosen: Mapped[str | None] = mapped_column(sa.String(35))
    seen: Mapped[str | None] = mapped_column(sa.String(35))


languages = LanguageRow.__table__
SEEN = sa.select(languages.c.seen).where(languages.c.user_id == USER).scalar_subquery()


def locale_of(connection: Connection, user_id: str, found: Recipient | None) -> str:
    """For mail and other channels. `found` is what the host's find_recipient gave."""
    chosen, seen = _stored(connection, user_id)
    return chosen or (found and found.locale) or seen or runtime().settings.default_locale


def chosen_locale(connection: Connection, user_id: str) -> str | None:
    return _stored(connection, user_id)[0]


def choose_locale(connection: Connection, user_id: str, locale: str | None) -> None:
    """Store a name that `locale_named` gave, or None for no choice."""
    _save(connection, user_id, chosen=locale)


def seen_locale(user_id: str) -> str | None:
    with runtime().database.read() as connection:
        return _stored(connection, user_id)[1]


def save_seen_locale(connection: Connection, user_id: str, locale: str) -> None:
    _save(connection, user_id, seen=locale)


def offered_locales() -> dict[str, str]:
    """For a picker: each language that has a catalogue, by its own name for itself."""
    locales = runtime().service(Catalogues).locales
    return {locale: own_name(locale) for locale in sorted(locales, key=own_name)}


def let_users_choose(current: Runtime) -> None:
    """For the standalone app: pages follow the recipient's locale, and then their browser."""
    current.service(PageLocale).choose = _users_own


def users_choose() -> bool:
    return runtime().service(PageLocale).choose is _users_own


def _users_own() -> str | None:
    after_this_request(_vary)
    # The page that says that the database is out of reach has a language too.
    with suppress(SQLAlchemyError):
        recipient = current_recipient()
        if recipient and recipient.locale:
            return recipient.locale
    return locale_named(request.cookies.get(COOKIE)) or _accepted()


def _vary(response: Response) -> Response:
    response.vary.update(["Accept-Language", "Cookie"])
    return response


def _accepted() -> str | None:
    """The browser's first language that has a catalogue, or else its first."""
    names = [name for name, quality in request.accept_languages[:20] if quality]
    accepted = list(filter(None, map(locale_named, names)))
    offered = runtime().service(Catalogues).locales
    readable = [match for locale in accepted for match in closest(locale, offered)]
    return next(iter(readable + accepted), None)


def _stored(connection: Connection, user_id: str) -> tuple[str | None, str | None]:
    for chosen, seen in _row(connection, user_id=user_id):
        return chosen, seen
    return None, None


@Prepared
def _row(sql: Dialect) -> sa.Executable:
    return sa.select(languages.c.chosen, languages.c.seen).where(languages.c.user_id == USER)


def _save(connection: Connection, user_id: str, **changes: str | None) -> None:
    insert = dialect_of(connection).insert(languages).values(user_id=user_id, **changes)
    connection.execute(insert.on_conflict_do_update(index_elements=["user_id"], set_=changes))
