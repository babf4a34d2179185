"""What this package adds to an app."""

from noticebar.broadcasts import cli, views
from noticebar.broadcasts.composer import views as composer
from noticebar.core.wiring import Wiring

WIRING = Wiring(blueprints=[views.bp, composer.bp], commands=[cli.broadcast_command])
