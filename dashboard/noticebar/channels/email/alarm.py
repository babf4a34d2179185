"""Moved."""

from noticebar.deliveries.log.alarm import update

__all__ = ["update"]
