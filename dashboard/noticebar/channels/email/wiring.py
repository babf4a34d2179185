"""What this slice adds to an app."""

from noticebar.channels.email import (
    alarm,
    gallery,
    log_views,
    mailing,
    planning,
    settling,
    unsubscribe,
    work,
)
from noticebar.channels.email.models import PURPOSES
from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime
from noticebar.core.slices import Slice
from noticebar.outbox import health, outbox
from noticebar.preferences import store


def _set_up(_current: Runtime) -> None:
    for purpose in PURPOSES.values():
        outbox.register(purpose, mailing.CALLBACKS)
    store.changed.connect(planning.plan_anew)
    health.alarm.connect(alarm.raise_alarm)
    health.all_clear.connect(alarm.end_alarm)


SLICE = Slice(
    blueprints=[unsubscribe.bp, log_views.bp, gallery.bp],
    jobs=[Job("digests", 2, work.queue_digests), Job("digests-purge", 600, settling.purge)],
    set_up=_set_up,
)
