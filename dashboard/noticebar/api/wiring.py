"""What this package adds to an app."""

from noticebar.api import dispatch, views
from noticebar.api.cli import keys_command
from noticebar.core.wiring import Wiring

WIRING = Wiring(blueprints=[dispatch.bp, views.bp], commands=[keys_command])
