"""The standalone app: a host of the extension like any other."""
