"""What this package adds to an app."""

from noticebar.core.wiring import Wiring
from noticebar.preferences import views

WIRING = Wiring(blueprints=[views.bp])
