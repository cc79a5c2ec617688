"""Effect sizes with intervals, whose formulas are in docs/reporting.md.

`adjustment` removes the confounders from any function of the rows. `intervals` gives a slope and a
correlation of such residuals. `sieve` lists a variable's functions from coarse to fine, from which
`strength` estimates the maximal correlation and `components` splits the dependence by kind.
"""
