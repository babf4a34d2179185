"""Keeps open tabs current, over a socket or by polling."""
