"""How long drawn HTML stays true. Whatever reads the clock while it is drawn says so here."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

_ends: ContextVar[list[datetime]] = ContextVar("noticebar_shelf_life")


def ends_at(moment: datetime | None) -> None:
    if moment is not None and (ends := _ends.get(None)) is not None:
        ends.append(moment)


@contextmanager
def watch() -> Iterator[list[datetime]]:
    """Collect the moments at which the clock alone outdates what the block draws."""
    token = _ends.set([])
    try:
        yield _ends.get()
    finally:
        _ends.reset(token)
