"""Mail: the first channel."""
