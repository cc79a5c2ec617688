"""`select`."""
