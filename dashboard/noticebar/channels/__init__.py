"""The ways in which a notice reaches somebody who is not looking."""
