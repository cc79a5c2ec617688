"""The regression test of conditional independence, whose formulas are in docs/conditional.md.

`variables` says which features a variable has. `features` computes them from its regression on z
(`means`), and `rounding`, `waves` and `mixed_model` filter out what that missed. `sums` multiplies
two variables' features, `evidence` turns the sums into a p-value, and `pairs` runs these steps on
each `box` of rows.
"""
