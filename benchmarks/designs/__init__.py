"""The tests for clustered rows and for time series."""
