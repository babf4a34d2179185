"""`import-overleaf`: read an export, merge it on disk, then bring the store up to date."""
