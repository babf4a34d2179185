"""Stands in for Overleaf's notifications service, and imports its collection."""
