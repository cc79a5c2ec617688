"""The regression test of conditional independence, whose formulas are in docs/conditional.md.

`variables` says which features a variable has. `features` computes them from its regression on z
(`means`), and `rounding`, `waves` and `mixed_model` filter out what that missed. A `summary` holds
them for a block of variables. `sums` multiplies those features of two blocks that their `crossing`
lists, and `evidence` turns the sums into p-values. `pairs` runs these steps on each `box` of rows,
and `panels` does so for a whole table, whose columns may have `gaps`.
"""
