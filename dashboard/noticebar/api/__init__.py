"""The HTTP API: a thin adapter over the other packages."""
