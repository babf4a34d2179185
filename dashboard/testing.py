"""Helpers for a host's own tests."""
