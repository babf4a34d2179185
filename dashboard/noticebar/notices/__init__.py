"""Notices: their delivery, the inbox, the kinds that render them, and their pages."""
