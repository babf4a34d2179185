"""What this slice adds to an app."""

from noticebar.core.jobs import Job
from noticebar.core.slices import Slice
from noticebar.notices import centre, cli, following, purge, queue, undo, views

SLICE = Slice(
    blueprints=[views.bp, following.bp, centre.bp],
    jobs=[
        Job("queue", 2, queue.apply_leftovers),
        Job("purge", 20, purge.purge),
        Job("undo", 10, undo.erase_lapsed),
    ],
    commands=[cli.notify_command],
)
