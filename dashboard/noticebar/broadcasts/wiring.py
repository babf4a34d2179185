"""What this slice adds to an app."""

from noticebar.broadcasts import cli, views
from noticebar.broadcasts.composer import views as composer
from noticebar.core.slices import Slice

SLICE = Slice(blueprints=[views.bp, composer.bp], commands=[cli.broadcast_command])
