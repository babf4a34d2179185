"""What every slice stands on: settings, clock, recipient, rendering and jobs."""
