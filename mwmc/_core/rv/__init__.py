"""Covariances from pairs of rows that are close in z (Vilà and Riba).

A variable is a matrix with a row for each component and a column for each observation.
`coordinates` makes those, `graph` chooses and weighs the pairs, with `cells` and `search`, and
`covariance` sums over them. `flips` tests the result, with `quadratic` for what pairs leave of z.
"""
