"""What this slice adds to an app."""

from dashboard.core.slices import Slice
from dashboard.overleaf.importer.cli import import_overleaf_command

SLICE = Slice(commands=[import_overleaf_command])
