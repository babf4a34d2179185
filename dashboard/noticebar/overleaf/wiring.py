"""What this package adds to an app."""

from noticebar.core.wiring import Wiring
from noticebar.overleaf import links
from noticebar.overleaf.importer.cli import import_overleaf_command

WIRING = Wiring(commands=[import_overleaf_command], set_up=links.set_up)
