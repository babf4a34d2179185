"""The standalone app: a host of the extension that also uses its internal names."""
