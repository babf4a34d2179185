"""Moved to dispatch.py."""

from noticebar.api.dispatch import ROUTES

__all__ = ["ROUTES"]
