"""The zone in which a request's recipient counts days: the one they saved, else their browser's."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

from flask import after_this_request, request
from sqlalchemy import Connection

from noticebar.core import cookies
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
        # Only a script can tell the zone. With the cookie, the next page is right before any runs.
        after_this_request(lambda response: cookies.remember(response, _COOKIE, told))
    return RecipientZone(saved_timezone(connection, user_id), told or remembered)
