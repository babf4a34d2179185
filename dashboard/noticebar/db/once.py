"""A form that is sent twice acts once, and gets the same answer both times.

Put `{{ noticebar.once_field() }}` in the form, and `@once` on its view.

The first request claims a row, acts, and leaves its answer there for any other. An answer may hold
a secret, so it is encrypted with a key made from the form's random field, which is never stored.
"""

import hashlib
import json
import logging
import secrets
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import wraps
from typing import Any

import sqlalchemy as sa
from cryptography.fernet import Fernet
from flask import abort, current_app, make_response, request, session
from flask.json.tag import TaggedJSONSerializer
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Mapped, mapped_column
from werkzeug import Response

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.db.failures import reason_of
from noticebar.db.tables import Model

log = logging.getLogger("noticebar")
FIELD = "once"
#: As long as a one-time link lasts, so that reloading its page never replaces it.
REMEMBERED_FOR = timedelta(days=3)
#: After this, the process that claimed a form is taken to have died.
CLAIMED_FOR = timedelta(minutes=2)
SECONDS_TO_WAIT = 20.0
_serializer = TaggedJSONSerializer()


class SentForm(Model):
    __tablename__ = "noticebar_sent_forms"

    id: Mapped[str] = mapped_column(sa.String(64), primary_key=True)
    #: None while the first request is under way.
    answer: Mapped[str | None] = mapped_column(sa.Text)
    expires_at: Mapped[datetime] = mapped_column(index=True)


def field() -> Markup:
    # Without autocomplete="off", Firefox would put the old value into a reloaded page.
    tag = Markup('<input type="hidden" name="{}" value="{}" autocomplete="off">')
    return tag.format(FIELD, secrets.token_urlsafe(24))


def once(view: Callable[..., ResponseReturnValue]) -> Callable[..., ResponseReturnValue]:
    """An exception, or a status of 400 or more, means that nothing was done: it may be retried."""

    @wraps(view)
    def guarded(**arguments: Any) -> ResponseReturnValue:
        if request.method != "POST" or not request.form.get(FIELD):
            return view(**arguments)
        form_id, cipher = _id_and_cipher()
        if stored := _claim_or_wait(form_id):
            answer = _serializer.loads(cipher.decrypt(stored).decode())
            # Another session gets no answer of this one's. The view checks its CSRF token.
            return _repeat(answer) if _browser() in answer["browsers"] else view(**arguments)

        sealed, browser, before = None, _browser(), dict(session)
        try:
            response = make_response(view(**arguments))
            if response.status_code < 400:
                answer = _describe(response, browser, before)
                sealed = cipher.encrypt(_serializer.dumps(answer).encode()).decode()
            return response
        finally:
            _finish(form_id, sealed)

    return guarded


def _id_and_cipher() -> tuple[str, Fernet]:
    """Both depend on every field, so a form that is changed and sent again is a new one."""
    fields = sorted(pair for pair in request.form.lists() if pair[0] != "csrf_token")
    digest = hashlib.sha512(json.dumps([request.full_path, fields]).encode()).digest()
    return digest[:32].hex(), Fernet(urlsafe_b64encode(digest[32:]))


def _browser() -> str | None:
    """The secret behind this session's CSRF tokens."""
    return session.get(current_app.config.get("WTF_CSRF_FIELD_NAME", "csrf_token"))


def _claim_or_wait(form_id: str) -> str | None:
    """The first request's answer, or None if this request is the first."""
    database, deadline = runtime().database, time.monotonic() + SECONDS_TO_WAIT
    claim = database.dialect.insert(SentForm.__table__).on_conflict_do_nothing()
    while time.monotonic() < deadline:
        now = clock.now()
        with database.write() as connection:
            connection.execute(sa.delete(SentForm).where(SentForm.expires_at <= now))
            row = {"id": form_id, "expires_at": now + CLAIMED_FOR}
            if connection.scalar(claim.values(row).returning(SentForm.id)):
                return None
            answer = connection.scalar(sa.select(SentForm.answer).where(SentForm.id == form_id))
        if answer:
            return answer
        time.sleep(0.05)
    abort(
        409, _("This form was sent a moment ago, and has no answer yet. Check whether it worked.")
    )


def _finish(form_id: str, answer: str | None) -> None:
    keep = sa.update(SentForm).values(answer=answer, expires_at=clock.now() + REMEMBERED_FOR)
    statement = keep if answer else sa.delete(SentForm)
    try:
        with runtime().database.write() as connection:
            connection.execute(statement.where(SentForm.id == form_id))
    except SQLAlchemyError as error:
        log.warning("A form's answer could not be recorded: %s", reason_of(error))


def _describe(response: Response, browser: str | None, before: dict[str, Any]) -> dict[str, Any]:
    # A browser may drop the first answer with its cookie, so changes to the session repeat too.
    return {
        "browsers": [browser, _browser() or browser],
        "response": (response.get_data(as_text=True), response.status_code, list(response.headers)),
        "set": {name: value for name, value in session.items() if before.get(name) != value},
        "unset": list(before.keys() - session.keys()),
    }


def _repeat(answer: dict[str, Any]) -> Response:
    session.update(answer["set"])
    for name in answer["unset"]:
        session.pop(name, None)
    return current_app.response_class(*answer["response"])
