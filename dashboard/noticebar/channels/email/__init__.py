"""Who is due a mail, and what goes in it."""
