"""What this slice adds to an app."""

from dashboard.api.cli import keys_command
from dashboard.core.slices import Slice

SLICE = Slice(commands=[keys_command])
