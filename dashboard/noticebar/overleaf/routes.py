"""The routes of Overleaf's notifications service, and the bodies that they take and give."""

import json
import re
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIEnvironment

from pydantic import AfterValidator, BaseModel, Field
from werkzeug import Request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType

from noticebar.core.fields import Name
from noticebar.core.web import MAX_BODY_BYTES
from noticebar.notices.commands import Notify
from noticebar.notices.payload import MAX_DEPTH, encode_payload
from noticebar.overleaf import store
from noticebar.overleaf.fields import OBJECT_ID, Expiry, format_time

TEXT, JSON = "text/plain; charset=utf-8", "application/json; charset=utf-8"
_quoted = json.JSONEncoder().encode


class Answer(NamedTuple):
    body: str
    content_type: str = TEXT


OK = Answer("OK")


def _fits(data: object) -> object:
    encode_payload(data)
    return data


class _Posted(BaseModel):
    key: Name
    kind: Name = Field(alias="templateKey")
    data: Annotated[Any, AfterValidator(_fits)] = Field(default=None, alias="messageOpts")
    expires: Expiry | None = None
    force: bool | None = Field(default=None, alias="forceCreate")


class _Keyed(BaseModel):
    key: Name


def _list(_environ: WSGIEnvironment, user_id: str) -> Answer:
    user_id = user_id.lower()
    # The payload is stored as JSON text, so it goes out without being parsed.
    documents = [
        f'{{"_id":"{notice_id}","user_id":"{user_id}","key":{_quoted(key)},'
        f'"templateKey":{_quoted(kind)},"messageOpts":{data or "null"}'
        + (f',"expires":"{format_time(expires)}"}}' if expires else "}")
        for notice_id, key, kind, data, expires in store.unread_of(user_id)
    ]
    return Answer(f"[{','.join(documents)}]", JSON)


def _add(environ: WSGIEnvironment, user_id: str) -> Answer:
    posted = _Posted.model_validate(_body(environ))
    store.add(
        Notify(
            user_ids=[user_id.lower()],
            kind=posted.kind,
            data=posted.data,
            key=posted.key,
            force=bool(posted.force),
            expires_at=posted.expires,
            origin="overleaf",
        )
    )
    return OK


def _dismiss_by_id(_environ: WSGIEnvironment, user_id: str, notice_id: str) -> Answer:
    store.dismiss_by_id(user_id.lower(), notice_id.lower())
    return OK


def _dismiss_by_user_and_key(environ: WSGIEnvironment, user_id: str) -> Answer:
    key = _body(environ).get("key")
    if not isinstance(key, str):
        raise BadRequest
    store.dismiss_by_key(_Keyed(key=key).key, user_id.lower())
    return OK


def _dismiss_by_key(_environ: WSGIEnvironment, key: str) -> Answer:
    store.dismiss_by_key(_key_in_path(key))
    return OK


def _count(_environ: WSGIEnvironment, key: str) -> Answer:
    return Answer(f'{{"count":{store.count_unread(_key_in_path(key))}}}', JSON)


def _retract(_environ: WSGIEnvironment, key: str) -> Answer:
    return Answer(f'{{"count":{store.retract_unread(_key_in_path(key))}}}', JSON)


def _status(_environ: WSGIEnvironment) -> Answer:
    return Answer("notifications is up")


def _health_check(_environ: WSGIEnvironment) -> Answer:
    store.check_database()
    return OK


def _key_in_path(raw: str) -> str:
    try:
        return _Keyed(key=unquote_to_bytes(raw.encode("latin-1")).decode()).key
    except UnicodeError:
        raise BadRequest("key: must be UTF-8") from None


def _read(request: Request) -> bytes:
    if (request.content_length or 0) <= MAX_BODY_BYTES:
        try:
            # A chunked body does not say its length.
            sent = request.stream.read(MAX_BODY_BYTES + 1)
        except OSError:
            raise BadRequest("the body did not arrive whole") from None
        if len(sent) <= MAX_BODY_BYTES:
            return sent
    raise RequestEntityTooLarge("the body is over the limit of 1 MiB")


def _body(environ: WSGIEnvironment) -> dict[str, Any]:
    request = Request(environ)
    sent = _read(request)
    if not sent:
        raise BadRequest
    # A web page cannot send this type to another site without asking first.
    if not request.is_json:
        raise UnsupportedMediaType("the Content-Type must be application/json")
    try:
        body = json.loads(sent)
    except RecursionError:
        raise BadRequest(f"the body is nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:
        raise BadRequest(f"the body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise BadRequest
    return body


def _path(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.format(id=f"({OBJECT_ID})", key="([^/]+)") + "/?")


#: Matched against the path as it was sent, in which a key's own slash is still %2F.
ROUTES: list[tuple[str, re.Pattern[str], Callable[..., Answer]]] = [
    ("GET", _path("/user/{id}"), _list),
    ("POST", _path("/user/{id}"), _add),
    ("DELETE", _path("/user/{id}/notification/{id}"), _dismiss_by_id),
    ("DELETE", _path("/user/{id}"), _dismiss_by_user_and_key),
    ("DELETE", _path("/key/{key}"), _dismiss_by_key),
    ("GET", _path("/key/{key}/count"), _count),
    ("DELETE", _path("/key/{key}/bulk"), _retract),
    ("GET", _path("/status"), _status),
    ("GET", _path("/health_check"), _health_check),
]
