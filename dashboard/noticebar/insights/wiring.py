"""What this package adds to an app."""

from noticebar.core.jobs import Job
from noticebar.core.wiring import Wiring
from noticebar.insights import counting, views
from noticebar.notices import history

history.purging.connect(counting.add_up)
WIRING = Wiring(blueprints=[views.bp], jobs=[Job("insights", 5, counting.add_up, comes_last=True)])
