"""What this slice adds to an app."""

from dashboard.core.slices import Slice
from dashboard.preferences import views

SLICE = Slice(blueprints=[views.bp])
