"""What this package adds to an app."""

from noticebar.core.jobs import Job
from noticebar.core.wiring import Wiring
from noticebar.notices import (
    centre,
    cli,
    following,
    pending_work,
    purge,
    scheduled_work,
    undo,
    views,
)

WIRING = Wiring(
    blueprints=[views.bp, following.bp, centre.bp],
    jobs=[
        Job("queue", 2, pending_work.apply_leftovers),
        Job("scheduled", 1, scheduled_work.send_due),
        Job("purge", 20, purge.purge),
        Job("undo", 10, undo.erase_lapsed),
    ],
    commands=[cli.notify_command, cli.queue_command],
)
