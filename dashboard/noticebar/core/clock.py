"""The one source of the current time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_sources: list[Callable[[], datetime]] = [lambda: datetime.now(UTC)]


def now() -> datetime:
    return _sources[-1]()


@contextmanager
def read_from(source: Callable[[], datetime]) -> Iterator[None]:
    """Take the time from `source`, in every thread, until the block ends."""
    _sources.append(source)
    try:
        yield
    finally:
        _sources.remove(source)


def to_microseconds(instant: datetime) -> int:
    return (instant - _EPOCH) // _MICROSECOND


def from_microseconds(microseconds: int) -> datetime:
    return _EPOCH + _MICROSECOND * microseconds
