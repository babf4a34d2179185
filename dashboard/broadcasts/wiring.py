"""What this slice adds to an app."""

from dashboard.broadcasts import views
from dashboard.core.slices import Slice

SLICE = Slice(blueprints=[views.bp])
