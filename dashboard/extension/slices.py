"""Every slice, and so everything that Noticebar adds to an app."""

from dashboard.api import wiring as api
from dashboard.broadcasts import wiring as broadcasts
from dashboard.digests import wiring as digests
from dashboard.live import wiring as live
from dashboard.mail import wiring as mail
from dashboard.notices import wiring as notices
from dashboard.operations import wiring as operations
from dashboard.overleaf import wiring as overleaf
from dashboard.preferences import wiring as preferences

# `work --once` runs the jobs in this order: what digests queue, mail then sends.
SLICES = [
    wiring.SLICE
    for wiring in (preferences, notices, broadcasts, live, digests, mail, api, overleaf, operations)
]
JOBS = [job for each in SLICES for job in each.jobs]
