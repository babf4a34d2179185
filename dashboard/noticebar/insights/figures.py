"""The daily totals, as the page and the API give them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, timedelta

from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.insights.counting import TotalRow, totals

DEFAULT_DAYS = 30


@dataclass
class ChannelFigures:
    sent: int = 0
    failed: int = 0


@dataclass
class Figures:
    sent: int = 0
    read: int = 0
    followed: int = 0
    dismissed: int = 0
    muted: int = 0
    channels: dict[str, ChannelFigures] = field(default_factory=dict)

    @property
    def unwanted_share(self) -> float:
        """A muted event is not among those sent. A dismissed one may have been sent earlier."""
        unwanted = self.dismissed + self.muted
        return unwanted / max(self.sent + self.muted, unwanted, 1)


@dataclass(frozen=True)
class Total:
    day: date
    kind: str
    channel: str
    figure: str
    total: int


def last_days(count: int) -> list[date]:
    today = clock.now().astimezone(UTC).date()
    return [today - timedelta(days=ago) for ago in reversed(range(count))]


def totals_since(connection: Connection, since: date, kind: str | None = None) -> list[Total]:
    # A day's dismissals are below zero if it has only undone those of the day before.
    query = totals.select().where(TotalRow.day >= since, TotalRow.total > 0)
    if kind is not None:
        query = query.where(TotalRow.kind == kind)
    return [Total(*row) for row in connection.execute(query.order_by(*totals.primary_key))]


def summed(found: Iterable[Total]) -> Figures:
    figures = Figures()
    for each in found:
        whose: object = figures
        if each.channel:
            whose = figures.channels.setdefault(each.channel, ChannelFigures())
        vars(whose)[each.figure] += each.total
    return figures


def by_day(found: Iterable[Total]) -> dict[date, list[Total]]:
    days = defaultdict(list)
    for each in found:
        days[each.day].append(each)
    return days


def by_kind(found: Iterable[Total]) -> dict[str, Figures]:
    kinds = defaultdict(list)
    for each in found:
        kinds[each.kind].append(each)
    return {kind: summed(theirs) for kind, theirs in kinds.items()}
