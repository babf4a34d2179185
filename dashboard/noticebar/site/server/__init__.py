"""Running the standalone app: the server, its proxy, its logs and the operator's commands."""
