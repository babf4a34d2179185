"""What this slice adds to an app."""

from dashboard.broadcasts import cli, views
from dashboard.broadcasts.composer import views as composer
from dashboard.core.slices import Slice

SLICE = Slice(blueprints=[views.bp, composer.bp], commands=[cli.broadcast_command])
