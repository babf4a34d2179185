"""What a tab is sent: JSON, with partials that hold the current HTML of some regions."""

import json
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from noticebar.broadcasts.bar import dismissals_region, shared_bar
from noticebar.broadcasts.dismissing import lineup_of
from noticebar.broadcasts.schedule import Lineup
from noticebar.core import clock, htmx
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, param
from noticebar.live import old_tabs
from noticebar.notices.fragments import waiting_for


class Regions(NamedTuple):
    html: str
    #: When the clock alone will make this out of date.
    changes_at: datetime | None


class Versions(NamedTuple):
    own: int
    broadcasts: int
    disconnects: int


def own_regions(recipient: Recipient | None) -> Regions:
    """Banner, bell and dismissals. A visitor's dismissals stay with their page."""
    if recipient is None:
        return Regions("", None)
    waiting = waiting_for(recipient.id)
    dismissals = htmx.region("dismissals", dismissals_region(recipient))
    return Regions(waiting.regions() + dismissals, waiting.summary.changes_at)


def shared_regions(recipient: Recipient | None) -> Regions:
    return bar_regions(lineup_of(recipient))


def bar_regions(lineup: Lineup) -> Regions:
    """The bar, which is the same for all who have this lineup."""
    return Regions(htmx.region("bar", shared_bar(lineup)), lineup.changes_at)


def identity_of(recipient: Recipient | None) -> str:
    """Lets a tab notice that its browser is now signed in as somebody else, or as nobody."""
    return str(feed.topic_of(recipient.id)) if recipient else ""


def change_message(regions: Regions) -> str:
    return _message(regions.html)


def resync_message(recipient: Recipient | None, own: Regions, shared: Regions) -> str:
    return _message(own.html + shared.html, reader=identity_of(recipient))


def _message(html: str, **more: str) -> str:
    now = clock.to_microseconds(clock.now()) // 1000
    return json.dumps({"html": old_tabs.with_their_attributes(html), "now": now, **more})


def versions_of(recipient: Recipient | None) -> Versions:
    topic = feed.topic_of(recipient.id) if recipient else None
    with runtime().database.read() as connection:
        ((own, broadcasts, disconnects),) = _versions(connection, topic=topic)
    return Versions(own or 0, broadcasts or 0, disconnects or 0)


@Prepared
def _versions(sql: Dialect) -> sa.Executable:
    topic, columns = param("topic", sa.BigInteger), feed.feed.c
    disconnects = sa.select(columns.disconnects).where(columns.topic == topic).scalar_subquery()
    return sa.select(feed.version_of(topic), feed.version_of(feed.BROADCASTS), disconnects)
