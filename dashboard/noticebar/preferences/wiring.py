"""What this slice adds to an app."""

from noticebar.core.slices import Slice
from noticebar.preferences import views

SLICE = Slice(blueprints=[views.bp])
