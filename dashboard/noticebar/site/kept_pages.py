"""A page that was drawn for a browser is sent again for as long as nothing in it has changed."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from flask import request, session

from noticebar.core import clock, shelf_life
from noticebar.core.runtime import Runtime, runtime

_MOST_PAGES = 2_000
_LARGEST_BYTES = 32 * 1024


class _Page(NamedTuple):
    facts: object
    drawn_at: datetime
    stale_at: datetime | None
    html: bytes


class _Shelf(OrderedDict[object, _Page]):
    def __init__(self, _current: Runtime) -> None:
        self.lock = threading.Lock()


def kept_or_drawn(facts: object, draw: Callable[[], str]) -> bytes:
    """`facts` are fresh from the database, and differ whenever a write would change the page."""
    current, environ, now = runtime(), request.environ, clock.now()
    shelf = current.service(_Shelf)
    # The cookies hold the rest of what a page shows: the CSRF token, a confirmation, dismissals.
    key = tuple(map(environ.get, ("HTTP_COOKIE", "SCRIPT_NAME", "PATH_INFO", "QUERY_STRING")))
    page = shelf.get(key)
    is_kept = page and page.facts == facts and page.drawn_at <= now
    if page and is_kept and (page.stale_at is None or now < page.stale_at):
        return page.html

    with shelf_life.watch() as ends:
        html = draw().encode()
    if len(html) <= _LARGEST_BYTES and not (session.modified or current.app.jinja_env.auto_reload):
        with shelf.lock:
            shelf[key] = _Page(facts, now, min(ends, default=None), html)
            if len(shelf) > _MOST_PAGES:
                shelf.popitem(last=False)
    return html
