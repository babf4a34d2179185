"""Moved."""

from noticebar.deliveries.log.views import bp

__all__ = ["bp"]
