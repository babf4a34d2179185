"""Every package, and so everything that Noticebar adds to an app."""

from noticebar.api import wiring as api
from noticebar.broadcasts import wiring as broadcasts
from noticebar.channels import wiring as channels
from noticebar.channels.push import wiring as push
from noticebar.insights import wiring as insights
from noticebar.live import wiring as live
from noticebar.notices import wiring as notices
from noticebar.operations import wiring as operations
from noticebar.outbox import wiring as outbox
from noticebar.overleaf import wiring as overleaf
from noticebar.preferences import wiring as preferences
from noticebar.webhooks import wiring as webhooks

# `work --once` runs the jobs in this order: what a channel queues, the outbox then sends.
WIRINGS = [
    wiring.WIRING
    for wiring in (
        preferences,
        notices,
        broadcasts,
        live,
        channels,
        push,
        webhooks,
        outbox,
        insights,
        api,
        overleaf,
        operations,
    )
]
JOBS = [job for each in WIRINGS for job in each.jobs]
