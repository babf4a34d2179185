"""Who may sign in: accounts, passwords, one-time links, and the admins' page of people."""

from dashboard.site.accounts.links import setup_link

__all__ = ["setup_link"]
