"""Public ids: 24 hex digits, the form that Overleaf's client needs."""

import secrets
import time

from werkzeug.routing import BaseConverter


def new_ids(count: int) -> list[str]:
    # The time comes first, so that new ids land together in their index.
    prefix = f"{int(time.time()):08x}"
    random = secrets.token_hex(8 * count)
    return [prefix + random[start : start + 16] for start in range(0, 16 * count, 16)]


def new_id() -> str:
    return new_ids(1)[0]


class IdConverter(BaseConverter):
    """`<noticebar_id:…>` in a route: anything else is a 404 before it reaches a query."""

    regex = "[0-9a-f]{24}"
