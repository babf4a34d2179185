"""A visitor's dismissals, kept in a cookie: the time it was written, then the revisions."""

import re

from flask import request
from werkzeug import Response

from noticebar.broadcasts.dismissing import Dismissals, lineup_of
from noticebar.core import clock, cookies
from noticebar.db.feed import Stamp

COOKIE = "noticebar_dismissed"
MAX_DISMISSALS = 50
_SHAPE = re.compile(rf"([0-9]{{1,17}})((?:\.[0-9a-f]{{24}}-[0-9]{{1,9}}){{1,{MAX_DISMISSALS}}})")


def in_this_browser() -> Dismissals:
    match = _SHAPE.fullmatch(request.cookies.get(COOKIE, ""))
    written, tokens = match.groups() if match else ("0", "")
    dismissed = {key: int(number) for key, number in re.findall(r"(\w+)-(\d+)", tokens)}
    return Dismissals(dismissed, Stamp.of(int(written), clock.now()))


def with_dismissal(broadcast_id: str, revision: int) -> Dismissals:
    """This browser's dismissals and one more, without those that are no longer live."""
    old, now = in_this_browser(), clock.now()
    live = {each.broadcast.id for each in lineup_of(None).revisions}
    kept = {key: number for key, number in old.dismissed.items() if key in live}
    kept[broadcast_id] = max(revision, kept.pop(broadcast_id, 0))
    version = max(old.stamp.version + 1, clock.to_microseconds(now))
    return Dismissals(dict(list(kept.items())[-MAX_DISMISSALS:]), Stamp.of(version, now))


def keep(dismissals: Dismissals, response: Response) -> None:
    tokens = [f"{key}-{number}" for key, number in dismissals.dismissed.items()]
    cookies.remember(response, COOKIE, ".".join([str(dismissals.stamp.version), *tokens]))
