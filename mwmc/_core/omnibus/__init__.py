"""The default test: several statistics of the same permutations, combined by their ranks.

`columns` and `vectors` give each variable its features and the `lenses` through which statistics
see them; `terms` says which lenses meet; `permuted` runs the engine, and `combination` weighs.
"""
