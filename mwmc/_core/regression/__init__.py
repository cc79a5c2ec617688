"""Regressions on the confounders z.

`confounders` puts z in a standard form. `additive` has the two fixed regressions of Ren et al.'s
residual test. `adaptive` chooses its own terms: it draws `candidates` from a `design`, and keeps
some by `stepwise` selection.

A column is a finite float64 vector; a categorical one holds codes 0, 1, ... To regress a
categorical column, regress its indicators.
"""
