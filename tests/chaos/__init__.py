"""The fault test. docs/faults.md has the method."""
