"""Moved to `db/once.py`."""

from noticebar.db.once import field, once

__all__ = ["field", "once"]
