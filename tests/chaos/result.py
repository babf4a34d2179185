"""All that the checks look at, as plain data: the ledger, the database, the tabs and the mail."""

import email
import email.policy
import re
from collections import Counter
from dataclasses import dataclass, field
from types import SimpleNamespace

import sqlalchemy as sa

from noticebar.broadcasts.models import Broadcast, Dismissal
from noticebar.core import clock
from noticebar.deliveries.models import DeliveryRow
from noticebar.insights.counting import TotalRow
from noticebar.notices.history import HistoryRow
from noticebar.notices.models import NoticeRow, events, notices, unread_counts
from noticebar.notices.pending_tables import QueuedCommand
from noticebar.outbox.models import OutboxRow
from noticebar.outbox.status import channel_status
from tests.chaos.chat_service import CHANNEL
from tests.chaos.host_process import meters, orders
from tests.chaos.ledger import Ledger
from tests.chaos.tabs import View

_NOTICE = notices.c[
    "id", "user_id", "state", "version", "priority", "count", "key", "group_key", "data",
    "expires_at",
]  # fmt: skip


@dataclass
class Blow:
    fault: str
    #: Requests that had been sent and not answered as it fell.
    in_flight: int
    felt: int
    #: From the blow until the quiet user's tabs showed what was sent during it.
    seconds_to_recover: float

    @property
    def has_hit(self):
        return self.in_flight > 0 and self.felt > 0


@dataclass
class Mail:
    id: str
    user_id: str
    #: How many notices it says that it holds. It lists only the first twenty.
    total: int
    titles: list[str]


@dataclass
class Result:
    database: str
    ledger: Ledger
    planned: list[str]
    blows: list[Blow]
    views: list[View]
    health: list[tuple]
    workers: int
    running_workers: int
    seconds: float = 0
    mails: list[Mail] = field(default_factory=list)
    #: As (address, title).
    chat_messages: list[tuple] = field(default_factory=list)
    # The rest is one snapshot of the database.
    notices: dict = field(default_factory=dict)
    #: The notice for each (user, dedupe key).
    remembered: dict = field(default_factory=dict)
    counters: dict = field(default_factory=dict)
    orders: dict = field(default_factory=dict)
    meters: dict = field(default_factory=dict)
    queued_commands: int = 0
    #: Their ids, the latest first.
    broadcasts: list = field(default_factory=list)
    broadcast_dismissals: set = field(default_factory=set)
    outbox: dict = field(default_factory=dict)
    chat_outbox: list = field(default_factory=list)
    #: Lines of the delivery log by outcome, and the totals of the insights by figure.
    logged: Counter = field(default_factory=Counter)
    insights: Counter = field(default_factory=Counter)
    mail_trouble: str | None = None
    alarms: set = field(default_factory=set)
    #: The ids of the notices that should be in a digest by now, and of those that count as mailed.
    unplanned: set = field(default_factory=set)
    mailed: set = field(default_factory=set)
    #: What SQLite finds wrong with its own file.
    corruption: list[str] = field(default_factory=list)


def read_database(result, database):
    with database.snapshot() as connection:

        def rows(*columns):
            return connection.execute(sa.select(*columns)).all()

        def by_first(*columns):
            return {row[0]: SimpleNamespace(**row._asdict()) for row in rows(*columns)}

        def ids(column, which):
            return set(connection.scalars(sa.select(column).where(which)))

        result.meters, result.alarms = dict(rows(meters)), alarms(connection)
        result.unplanned = ids(NoticeRow.id, NoticeRow.news_at.is_not(None))
        result.unplanned |= ids(DeliveryRow.notice_id, DeliveryRow.due_at <= clock.now())
        result.mailed = mailed(connection)
        result.notices, result.orders = by_first(*_NOTICE), by_first(orders)
        messages = by_first(OutboxRow.id, OutboxRow.state, OutboxRow.channel).values()
        result.outbox = {each.id: each for each in messages if each.channel == "email"}
        result.chat_outbox = [each for each in messages if each.channel == CHANNEL]
        result.logged = _sums(connection, HistoryRow.outcome, sa.func.count())
        of_notices = TotalRow.channel == ""
        result.insights = _sums(
            connection, TotalRow.figure, sa.func.sum(TotalRow.total), of_notices
        )
        result.remembered = {(row.user_id, row.dedupe_key): row.notice_id for row in rows(events)}
        result.counters = dict(rows(unread_counts))
        result.queued_commands = len(rows(QueuedCommand.id))
        latest_first = sorted(rows(Broadcast.starts_at, Broadcast.id), reverse=True)
        result.broadcasts = [row.id for row in latest_first if row.id not in result.alarms]
        result.broadcast_dismissals = {(row.user_id, row.broadcast_id) for row in rows(Dismissal)}
        result.mail_trouble = channel_status(connection, "email").trouble
        if result.database == "sqlite":
            findings = connection.exec_driver_sql("PRAGMA integrity_check").scalars()
            result.corruption = [each for each in findings if each != "ok"]


def _sums(connection, name, total, *which):
    rows = connection.execute(sa.select(name, total).where(*which).group_by(name))
    return Counter({each: int(total) for each, total in rows})


def mailed(connection, user_id=None):
    sent = sa.select(DeliveryRow.notice_id).where(
        DeliveryRow.channel == "email", DeliveryRow.sent_at.is_not(None)
    )
    return set(connection.scalars(sent.filter_by(user_id=user_id) if user_id else sent))


def alarms(connection):
    """The ids of the broadcasts to admins. The run itself publishes none."""
    return set(connection.scalars(sa.select(Broadcast.id).where(Broadcast.audience == "admins")))


def read_mail(path):
    message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    text = message.get_body(["plain"]).get_content()
    return Mail(
        id=message["Message-ID"].strip("<>").partition("@")[0],
        user_id=message["X-RcptTo"].partition("@")[0],
        total=int(re.search(r"([\d,]+) unread notification", text)[1].replace(",", "")),
        titles=re.findall(r"^\* (\w+ \S+)", text, re.MULTILINE),
    )
