"""What this package adds to an app, for the channels that it is given."""

from collections.abc import Callable, Sequence
from typing import Any

from flask import Blueprint

from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime
from noticebar.core.wiring import Wiring
from noticebar.deliveries import news, planning, upkeep
from noticebar.deliveries.channel import DigestChannel, register
from noticebar.deliveries.log import alarm, views
from noticebar.notices import transitions
from noticebar.outbox import sending
from noticebar.preferences import store


def sending_jobs(current: Runtime) -> list[Job]:
    """One for each channel that this app has registered, and the alarm that watches them."""
    return [*map(sending.job, sending.registered(current).values()), Job("alarm", 3, alarm.update)]


def wiring_for(
    channels: Sequence[DigestChannel[Any]],
    blueprints: Sequence[Blueprint],
    also: Callable[[Runtime], None],
) -> Wiring:
    def set_up(current: Runtime) -> None:
        store.about_to_change.connect(news.pick_up_theirs)
        store.changed.connect(planning.replan_user)
        transitions.snooze_changed.connect(planning.replan_notices)
        for channel in channels:
            register(current, channel)
        also(current)

    jobs = [Job("digests", 2, planning.queue_digests), Job("digests-purge", 600, upkeep.purge)]
    return Wiring(blueprints=[*blueprints, views.bp], jobs=jobs, set_up=set_up)
