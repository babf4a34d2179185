"""What this slice adds to an app, for the channels that it is given."""

from collections.abc import Sequence
from typing import Any

from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime
from noticebar.core.slices import Slice
from noticebar.deliveries import planning, upkeep
from noticebar.deliveries.channel import DigestChannel, register
from noticebar.notices import transitions
from noticebar.outbox import sending
from noticebar.preferences import store


def slice_for(channels: Sequence[DigestChannel[Any]]) -> Slice:
    def set_up(current: Runtime) -> None:
        store.changed.connect(planning.replan_user)
        transitions.snooze_changed.connect(planning.replan_notices)
        for channel in channels:
            register(current, channel)

    jobs = [Job("digests", 2, planning.queue_digests), Job("digests-purge", 600, upkeep.purge)]
    return Slice(jobs=[*jobs, *map(sending.job, channels)], set_up=set_up)
