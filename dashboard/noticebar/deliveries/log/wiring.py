"""What this slice adds to an app."""

from noticebar.core.jobs import Job
from noticebar.core.slices import Slice
from noticebar.deliveries.log import alarm, views

SLICE = Slice(blueprints=[views.bp], jobs=[Job("alarm", 3, alarm.update)])
