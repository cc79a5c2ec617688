"""`independence_test`."""
