"""What every package stands on: settings, clock, recipient, rendering and jobs."""
