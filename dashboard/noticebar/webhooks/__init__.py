"""Signed webhooks, which tell the operator's own service what happened to notices."""
