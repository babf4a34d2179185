"""Health, metrics, backups and checks of the set-up."""
