"""Covariances from pairs of rows that are close in z. Equations are those of Vilà and Riba.

A variable is a matrix with a row for each component and a column for each observation.
`coordinates` makes those, `graph` chooses and weighs the pairs that `search` finds, and
`covariance` sums over them. `significance` tests the result, with `quadratic` for the effects of
z that pairs do not remove.
"""
