"""The database: connections, the two dialects, the host's transaction and the change feed."""
