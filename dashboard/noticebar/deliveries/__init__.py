"""Which notice is due on which channel, and what became of it."""
