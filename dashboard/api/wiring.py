"""What this slice adds to an app."""

from dashboard.api import dispatch, views
from dashboard.api.cli import keys_command
from dashboard.core.slices import Slice

SLICE = Slice(blueprints=[dispatch.bp, views.bp], commands=[keys_command])
