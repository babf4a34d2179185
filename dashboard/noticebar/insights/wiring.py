"""What this slice adds to an app."""

from noticebar.core.jobs import Job
from noticebar.core.slices import Slice
from noticebar.insights import counting, views
from noticebar.notices import history

history.purging.connect(counting.add_up)
SLICE = Slice(blueprints=[views.bp], jobs=[Job("insights", 5, counting.add_up, comes_last=True)])
