"""Wires the packages into a Flask app, and leaves the rest of that app as it was."""
