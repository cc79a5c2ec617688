"""`check_graph`."""
