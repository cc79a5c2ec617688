"""`power`."""
