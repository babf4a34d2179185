"""The state over plain HTTP, for a tab that has no socket."""

import re
from contextlib import suppress
from wsgiref.types import WSGIEnvironment

from flask import Response, request
from sqlalchemy.exc import SQLAlchemyError

from noticebar.broadcasts.bar import audience_of
from noticebar.core import assets, clock, csrf
from noticebar.core.access import current_recipient
from noticebar.core.recipient import Recipient
from noticebar.core.script_words import script_words
from noticebar.core.translation import current_locale
from noticebar.core.web import pages_blueprint
from noticebar.live import old_tabs, state
from noticebar.preferences import languages, seen_language

PATH = "/live"
bp = pages_blueprint("live")
bp.after_app_request(old_tabs.adapt)
# A proxy that compresses the answer makes its ETag weak.
_ETAG = re.compile(r'(?:W/)?"([^"]*)/([0-9]{0,18})"')


@bp.get(PATH)
def poll() -> Response:
    """The ETag is what a write would change, then the time at which the clock would."""
    recipient = current_recipient()
    # Read before the state is, so that an ETag is never newer than the state that it came with.
    written = written_for(recipient)
    if is_current(request.environ, written):
        return Response(status=304, headers=[("ETag", request.environ["HTTP_IF_NONE_MATCH"])])

    own, shared = state.own_regions(recipient), state.shared_regions(recipient)
    changes_at = min(filter(None, [own.changes_at, shared.changes_at]), default=None)
    response = Response(state.resync_message(recipient, own, shared), mimetype="application/json")
    response.set_etag(f"{written}/{clock.to_microseconds(changes_at) if changes_at else ''}")
    return response


@bp.get("/live/words")
def words() -> dict[str, object]:
    """For the embed, whose page has no `head()` to carry them."""
    if recipient := current_recipient():
        # The embed still needs its words. Its poll reports the fault.
        with suppress(SQLAlchemyError):
            seen_language.note(recipient.id, languages.seen_locale(recipient.id))
    return script_words()


@bp.get("/live/csrf")
def csrf_token() -> Response:
    """For a visitor's first action, and for a page that has outlived its session."""
    return Response(csrf.token(), mimetype="text/plain")


@bp.errorhandler(SQLAlchemyError)
def unavailable(_error: SQLAlchemyError) -> Response:
    # Every open tab asks again and again. That must not fill the host's log with tracebacks.
    reason = "The database is out of reach. Try again shortly."
    return Response(reason, 503, {"Retry-After": "15"}, mimetype="text/plain")


def written_for(recipient: Recipient | None) -> str:
    versions = state.versions_of(recipient)
    return (
        f"{state.identity_of(recipient)}.{audience_of(recipient, versions.broadcasts)}"
        f".{versions.own}.{versions.broadcasts}.{assets.release()}.{current_locale()}"
    )


def is_current(environ: WSGIEnvironment, written: str) -> bool:
    theirs = _ETAG.fullmatch(environ.get("HTTP_IF_NONE_MATCH", ""))
    return theirs is not None and theirs[1] == written and not _has_passed(theirs[2])


def _has_passed(microseconds: str) -> bool:
    return bool(microseconds) and int(microseconds) <= clock.to_microseconds(clock.now())
