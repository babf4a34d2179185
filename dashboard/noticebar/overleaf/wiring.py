"""What this slice adds to an app."""

from noticebar.core.slices import Slice
from noticebar.overleaf import links
from noticebar.overleaf.importer.cli import import_overleaf_command

SLICE = Slice(commands=[import_overleaf_command], set_up=links.set_up)
