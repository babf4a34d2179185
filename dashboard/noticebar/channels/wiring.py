"""Every channel, and what they add to an app."""

from dataclasses import replace

from noticebar.channels.email import alarm, gallery, log_views, unsubscribe
from noticebar.channels.email.channel import Email
from noticebar.core.jobs import Job
from noticebar.deliveries.wiring import slice_for

CHANNELS = [Email()]

SLICE = replace(slice_for(CHANNELS), blueprints=[unsubscribe.bp, gallery.bp, log_views.bp])
SLICE = replace(SLICE, jobs=[*SLICE.jobs, Job("alarm", 5, alarm.update)])
