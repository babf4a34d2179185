"""Records the language of a user's last page, for their mail. It writes only when that changes."""

import logging

from flask import Flask, appcontext_tearing_down, g, request_tearing_down
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core.runtime import runtime
from noticebar.core.translation import current_locale
from noticebar.db.failures import reason_of
from noticebar.preferences import languages

log = logging.getLogger("noticebar")
_CHANGE = "noticebar_seen_language"
# If the database is busy, the next page tries again.
_WAIT_SECONDS = 0.25


def note(user_id: str, seen: str | None) -> None:
    """This page's language is recorded afterwards, unless it is the one that was `seen` before."""
    if (locale := current_locale()) != (seen or runtime().settings.default_locale):
        setattr(g, _CHANGE, (user_id, locale))


@request_tearing_down.connect
@appcontext_tearing_down.connect
def _record(_app: Flask, **_details: object) -> None:
    """Never while the host's transaction is open. By the second signal its session has ended."""
    if not g or _CHANGE not in g:
        return
    current = runtime()
    host = current.db and current.db.session
    if host and host.registry.has() and host().in_transaction():
        return
    try:
        with current.database.write(_WAIT_SECONDS) as connection:
            languages.save_seen_locale(connection, *g.pop(_CHANGE))
    except SQLAlchemyError as error:
        log.info("A user's language was not recorded this time: %s", reason_of(error))
