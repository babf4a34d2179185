"""Broadcasts: one row for everyone, the bar that shows it, and the composer."""
