"""`discover`."""
