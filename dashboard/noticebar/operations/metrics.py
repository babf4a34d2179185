"""Prometheus metrics. They come from the database, so any worker answers for the whole site."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import clock
from noticebar.core.runtime import Runtime
from noticebar.deliveries.log.channels import channels_here, known_channels
from noticebar.notices import pending
from noticebar.notices.outcomes import Status
from noticebar.operations import health, report
from noticebar.operations.models import counters
from noticebar.outbox import smtp
from noticebar.outbox.status import channel_status

# Prometheus keeps the label "job" for itself, and would rename ours.
_JOB = "background_job"
#: Such a counter's name goes on with a channel's.
OF_A_CHANNEL = "messages:"
#: The label and the description of each of `Runtime.counts`.
COUNTERS = {
    "outcomes": ("status", "Events that producers sent, by what became of them."),
    "mails": ("result", "Attempts to send a mail, by their result."),
    "live_failures": ("part", "Faults in the live updates, which then try again."),
    "job_failures": (_JOB, "Runs of a background job that failed."),
    "render_failures": ("part", "Parts of a page that were left empty after an error."),
    "request_failures": ("endpoint", "Requests that ended in an unexpected error."),
}


def as_text(current: Runtime) -> bytes:
    # A database that takes no writes is just when the rest is wanted.
    with suppress(SQLAlchemyError):
        report.report()
    registry = CollectorRegistry()
    registry.register(_Site(current))
    return generate_latest(registry)


class _Site(Collector):
    def __init__(self, current: Runtime) -> None:
        self._runtime = current

    def collect(self) -> Iterator[Metric]:
        with self._runtime.database.snapshot() as connection:
            yield from _counters(connection)
            yield from _gauges(connection)
            yield from _channel_gauges(connection)
            jobs = GaugeMetricFamily(
                "noticebar_job_well", "1 unless the job is failing or has stopped.", labels=[_JOB]
            )
            for job, is_well in sorted(health.wellness_of_jobs(self._runtime, connection).items()):
                jobs.add_metric([job], is_well)
            yield jobs


def _counters(connection: Connection) -> Iterator[Metric]:
    totals: dict[str, dict[str, int]] = defaultdict(dict, {metric: {} for metric in COUNTERS})
    # A rate misses the first event of a series that begins with it.
    totals["outcomes"] = dict.fromkeys((each.value for each in Status if each != "queued"), 0)
    for row in connection.execute(sa.select(counters)):
        totals[row.metric][row.label] = row.total
    messages = CounterMetricFamily(
        "noticebar_channel_messages",
        "Attempts to send a message, by channel and result.",
        labels=["channel", "result"],
    )
    for metric, by_label in sorted(totals.items()):
        if metric == "mails" or metric.startswith(OF_A_CHANNEL):
            channel = smtp.EMAIL if metric == "mails" else metric.removeprefix(OF_A_CHANNEL)
            for result, total in sorted(by_label.items()):
                messages.add_metric([channel, result], total)
    yield messages
    for metric, by_label in totals.items():
        if metric.startswith(OF_A_CHANNEL):
            continue
        label, description = COUNTERS.get(metric, ("label", metric))
        family = CounterMetricFamily(f"noticebar_{metric}", description, labels=[label])
        for value, total in sorted(by_label.items()):
            family.add_metric([value], total)
        yield family


def _gauges(connection: Connection) -> Iterator[Metric]:
    now = clock.now()
    sockets = health.sockets_by_process(connection)
    queue, mail = pending.status(connection), channel_status(connection, smtp.EMAIL)
    waited = (now - (mail.oldest_waiting_at or now)).total_seconds()
    for name, value, description in [
        ("processes", len(sockets), "Workers and `noticebar work` processes that are running."),
        ("open_sockets", sum(sockets), "Tabs that hold a socket."),
        ("queued_commands", queue.waiting, "Committed calls that are not yet applied."),
        ("failing_commands", queue.failing, "Queued calls that failed and are being tried again."),
        ("set_aside_commands", queue.set_aside, "Queued calls that wait for `queue --retry`."),
        ("mail_waiting", mail.waiting, "Mail in the outbox."),
        ("mail_oldest_waiting_seconds", waited, "The age of the oldest mail in the outbox."),
        ("mail_undelivered", mail.refused + mail.failed, "Mail that was refused or given up on."),
        ("mail_blocked", bool(mail.trouble), "1 while the mail server is away or refuses us."),
    ]:
        yield GaugeMetricFamily(f"noticebar_{name}", description, value=value)


def _channel_gauges(connection: Connection) -> Iterator[Metric]:
    families = [
        GaugeMetricFamily(f"noticebar_channel_{name}", description, labels=["channel"])
        for name, description in [
            ("waiting", "Messages in the outbox."),
            ("oldest_waiting_seconds", "The age of the oldest message in the outbox."),
            ("undelivered", "Messages that were refused or given up on."),
            ("blocked", "1 while the channel's service is away or refuses us."),
        ]
    ]
    now = clock.now()
    for name in sorted(known_channels(connection) | channels_here()):
        status = channel_status(connection, name)
        waited = (now - (status.oldest_waiting_at or now)).total_seconds()
        values = [status.waiting, waited, status.refused + status.failed, bool(status.trouble)]
        for family, value in zip(families, values, strict=True):
            family.add_metric([name], value)
    yield from families
