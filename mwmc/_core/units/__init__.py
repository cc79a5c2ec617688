"""Tests for rows that are not independent. Their formulas are in docs/repeated-measures.md.

Each regresses functions of one variable on functions of the other, and takes the variance of the
slopes from independent *units*: `clusters`, or blocks of time in a `series`. `selection` finds the
terms to adjust for, `features` the functions, and `jackknife` the p-value. `lagged` has a series'
sums at each lag. `seasons` and `panels` see the cycles of a series and the memory within strata.
"""
