"""What this slice adds to an app."""

from noticebar.api import dispatch, views
from noticebar.api.cli import keys_command
from noticebar.core.slices import Slice

SLICE = Slice(blueprints=[dispatch.bp, views.bp], commands=[keys_command])
