"""Projects and their invitations: the cause of the standalone app's notices."""
