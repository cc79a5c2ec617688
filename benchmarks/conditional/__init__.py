"""Level, power and speed of the conditional test, on simulations and on real tables."""
