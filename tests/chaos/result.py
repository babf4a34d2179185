"""All that the checks look at, as plain data: the ledger, the database, the tabs and the mail."""

import email
import email.policy
import re
from dataclasses import dataclass, field
from types import SimpleNamespace

import sqlalchemy as sa

from noticebar.broadcasts.models import b, dismissals
from noticebar.core import clock
from noticebar.notices.models import events, notices, unread_counts
from noticebar.notices.queue import queue
from noticebar.outbox import health
from noticebar.outbox.models import o
from tests.chaos.host_process import orders
from tests.chaos.ledger import Ledger
from tests.chaos.tabs import View

_NOTICE = notices.c[
    "id", "user_id", "state", "version", "priority", "count", "key", "group_key", "data",
    "mail_due_at", "mailed_at",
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
    # The rest is one snapshot of the database.
    notices: dict = field(default_factory=dict)
    #: The notice for each (user, dedupe key).
    remembered: dict = field(default_factory=dict)
    counters: dict = field(default_factory=dict)
    orders: dict = field(default_factory=dict)
    queued_commands: int = 0
    broadcasts: set = field(default_factory=set)
    broadcast_dismissals: set = field(default_factory=set)
    outbox: dict = field(default_factory=dict)
    mail_trouble: str | None = None
    taken_at: object = None
    #: What SQLite finds wrong with its own file.
    corruption: list[str] = field(default_factory=list)


def read_database(result, database):
    with database.snapshot() as connection:

        def rows(*columns):
            return connection.execute(sa.select(*columns)).all()

        def by_first(*columns):
            return {row[0]: SimpleNamespace(**row._asdict()) for row in rows(*columns)}

        result.taken_at = clock.now()
        result.notices, result.orders = by_first(*_NOTICE), by_first(orders)
        result.outbox = by_first(o.id, o.state, o.attempts)
        result.remembered = {(row.user_id, row.dedupe_key): row.notice_id for row in rows(events)}
        result.counters = dict(rows(unread_counts))
        result.queued_commands = len(rows(queue.c.id))
        result.broadcasts = {row.id for row in rows(b.id)}
        result.broadcast_dismissals = {(row.user_id, row.broadcast_id) for row in rows(dismissals)}
        result.mail_trouble = health.read(connection, "email").trouble
        if result.database == "sqlite":
            findings = connection.exec_driver_sql("PRAGMA integrity_check").scalars()
            result.corruption = [each for each in findings if each != "ok"]


def read_mail(path):
    message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    text = message.get_body(["plain"]).get_content()
    return Mail(
        id=message["Message-ID"].strip("<>").partition("@")[0],
        user_id=message["X-RcptTo"].partition("@")[0],
        total=int(re.search(r"([\d,]+) unread notification", text)[1].replace(",", "")),
        titles=re.findall(r"^\* (\w+ \S+)", text, re.MULTILINE),
    )
