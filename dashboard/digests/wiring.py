"""What this slice adds to an app."""

from dashboard.core.slices import Slice

SLICE = Slice()
