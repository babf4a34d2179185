"""The admins' pages for writing broadcasts."""
