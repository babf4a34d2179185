"""The zone in which a request's recipient counts days: the one they saved, else their browser's."""

from datetime import timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from flask import Response, after_this_request, request
from sqlalchemy import Connection

from noticebar.preferences.store import saved_timezone
from noticebar.preferences.zones import zone_named

_COOKIE = "noticebar_zone"


class RecipientZone(NamedTuple):
    saved: str | None
    browsers: str | None

    @property
    def info(self) -> ZoneInfo:
        return ZoneInfo(self.saved or self.browsers or "UTC")


def recipient_zone(connection: Connection, user_id: str) -> RecipientZone:
    told = zone_named(request.values.get("zone"))
    remembered = zone_named(request.cookies.get(_COOKIE))
    if told and told != remembered:
        _remember(told)
    return RecipientZone(saved_timezone(connection, user_id), told or remembered)


def _remember(name: str) -> None:
    # Only a script can tell the zone. With the cookie, the next page is right before any runs.
    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            _COOKIE,
            name,
            max_age=timedelta(days=365),
            path=request.script_root or "/",
            secure=request.is_secure,
            httponly=True,
            samesite="Lax",
        )
        return response
