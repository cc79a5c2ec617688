"""Pure functions from checked arrays to arrays and records, the same lines on CPU and GPU."""
