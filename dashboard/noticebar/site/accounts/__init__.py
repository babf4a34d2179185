"""Who may sign in: accounts, passwords, one-time links, and the admins' page of people."""
