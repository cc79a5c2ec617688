"""`check_graph`. The folder cannot be called check, since `R CMD build` would drop it."""
