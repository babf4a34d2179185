"""What the admins see of deliveries: the log, the outbox, and an alarm if nothing is sent."""
