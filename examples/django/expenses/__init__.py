"""Staff approve the expenses that others claim."""
