"""What every slice stands on: settings, database, clock, recipient and the change feed."""
