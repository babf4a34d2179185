"""An outbox and SMTP. It knows nothing of notices."""
