"""The routes of Overleaf's notifications service, and the bodies that they take and give."""

import json
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import unquote

from flask import Blueprint, Response, abort
from pydantic import AfterValidator, BaseModel, Field, ValidationError
from werkzeug.routing import BaseConverter

from noticebar.core import routing
from noticebar.core.fields import Name
from noticebar.core.routing import View
from noticebar.notices.commands import Notify
from noticebar.notices.key_commands import Retract
from noticebar.notices.payload import MAX_DEPTH, encode_payload
from noticebar.notices.send import apply_now
from noticebar.overleaf import store
from noticebar.overleaf.fields import OBJECT_ID, Expiry, format_time

bp = Blueprint("overleaf", __name__)


class ObjectIdConverter(BaseConverter):
    regex = OBJECT_ID

    def to_python(self, value: str) -> str:
        return value.lower()


class KeyConverter(BaseConverter):
    def to_python(self, value: str) -> str:
        return _Keyed(key=unquote(value, errors="surrogateescape")).key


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


@bp.get("/user/<object_id:user_id>")
def list_unread(user_id: str) -> bytes:
    return f"[{','.join(_listed(user_id, notice) for notice in store.unread_of(user_id))}]".encode()


def _listed(user_id: str, notice: Any) -> str:
    # The payload is stored as JSON, so it is not parsed only to be written again.
    expires = f',"expires":"{format_time(notice.expires_at)}"' if notice.expires_at else ""
    return (
        f'{{"_id":"{notice.id}","user_id":"{user_id}","key":{json.dumps(notice.key)},'
        f'"templateKey":{json.dumps(notice.kind)},"messageOpts":{notice.data or "null"}{expires}}}'
    )


@bp.post("/user/<object_id:user_id>")
def add(user_id: str) -> str:
    posted = _Posted.model_validate(_body())
    apply_now(
        Notify(
            user_ids=[user_id],
            kind=posted.kind,
            data=posted.data,
            key=posted.key,
            force=bool(posted.force),
            expires_at=posted.expires,
            origin="overleaf",
            # Overleaf lists its notices whatever the preferences here, and sends its own mail.
            always_store=True,
            use_channels=False,
            keep_expiry=True,
        )
    )
    return "OK"


@bp.delete("/user/<object_id:user_id>/notification/<object_id:notice_id>")
def dismiss_by_id(user_id: str, notice_id: str) -> str:
    store.dismiss_by_id(user_id, notice_id)
    return "OK"


@bp.delete("/user/<object_id:user_id>")
def dismiss_by_user_and_key(user_id: str) -> str:
    key = _body().get("key")
    if not isinstance(key, str):
        abort(400)
    # The original takes any text. One that cannot be a key, such as "", names no notice.
    with suppress(ValidationError):
        store.dismiss_by_key(_Keyed(key=key).key, user_id)
    return "OK"


@bp.delete("/key/<key:key>")
def dismiss_by_key(key: str) -> str:
    store.dismiss_by_key(key)
    return "OK"


@bp.get("/key/<key:key>/count")
def count(key: str) -> dict[str, int]:
    return {"count": store.count_unread(key)}


@bp.delete("/key/<key:key>/bulk")
def retract(key: str) -> dict[str, int]:
    return {"count": apply_now(Retract(key=key, all_users=True))}


@bp.get("/status")
def status() -> str:
    return "notifications is up"


@bp.get("/health_check")
def health_check() -> str:
    store.check_database()
    return "OK"


EVEN_WHEN_OFF = {status, health_check}
#: Every other view then answers "OK".
ANSWERS_WHEN_OFF: dict[View, object] = {list_unread: [], count: {"count": 0}, retract: {"count": 0}}


def as_response(answer: object, status: int = 200) -> Response:
    """A string is plain text, and bytes are JSON already."""
    if isinstance(answer, str):
        return Response(answer, status, mimetype="text/plain")
    body = answer if isinstance(answer, bytes) else json.dumps(answer, separators=(",", ":"))
    return Response(body, status, content_type="application/json; charset=utf-8")


def _body() -> dict[str, Any]:
    body = routing.body() and routing.json_body(MAX_DEPTH)
    return body if isinstance(body, dict) else abort(400)
