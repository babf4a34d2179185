"""The figures of the insights page."""

import re
from dataclasses import asdict
from datetime import UTC, date, datetime
from typing import Annotated, Any

from flask import Blueprint
from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from noticebar.api.fields import Query
from noticebar.core.fields import Name
from noticebar.core.runtime import runtime
from noticebar.insights import figures

bp = Blueprint("Insights", __name__)


class ChannelStats(TypedDict):
    sent: int
    failed: int


class Stats(TypedDict):
    sent: int
    read: int
    followed: int
    dismissed: int
    muted: int
    channels: dict[str, ChannelStats]


class DayStats(Stats):
    day: date
    kind: str


class StatsPage(TypedDict):
    since: date
    totals: Stats
    items: list[DayStats]


def _day_in_utc(typed: str) -> date:
    try:
        if re.match(r"\d{4}-\d\d-\d\d", typed := typed.strip()):
            # An offset's "+" arrives as a space unless the caller has escaped it.
            at = datetime.fromisoformat(re.sub(r"(?<=:\d\d) |(?<=\.\d{6}) ", "+", typed.upper()))
            return (at.astimezone(UTC) if at.tzinfo else at).date()
    except (ValueError, OverflowError):
        pass
    raise ValueError("must be a day, such as 2031-03-04, or an RFC 3339 time")


class StatsQuery(Query):
    kind: Name | None = None
    since: Annotated[date, BeforeValidator(_day_in_utc)] | None = Field(
        None, description="The first day, in UTC. By default, the last 30 days are given."
    )


@bp.get("/stats")
def get_stats(query: StatsQuery) -> StatsPage:
    """Count what was sent, read, followed, dismissed and muted, by day and kind."""
    since = query.since or figures.last_days(figures.DEFAULT_DAYS)[0]
    with runtime().database.read() as connection:
        found = figures.totals_since(connection, since, query.kind)
    items: list[Any] = [
        {"day": day, "kind": kind} | asdict(theirs)
        for day, of_day in figures.by_day(found).items()
        for kind, theirs in sorted(figures.by_kind(of_day).items())
    ]
    totals: Any = asdict(figures.summed(found))
    return StatsPage(since=since, totals=totals, items=items)
