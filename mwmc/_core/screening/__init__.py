"""Many pairs at once, with p-values that reach far into the tail.

`columns` cuts each column into bins, `contrasts` lists functions of the bins, and `tiles` divides
the pairs. A tile gets its sums of products from `tables`, its component statistics from
`statistics` and `crosstabs`, and its combined p-values from `evidence`.
`discoveries` picks the pairs to keep, and `descriptions` and `spearman` give their correlations.
"""
