"""`screen`."""
