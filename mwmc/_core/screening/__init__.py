"""Many pairs at once, with p-values that reach far into the tail.

`columns` cuts each column into bins, and `shapes` lists functions of the bins. A tile of pairs
gets its sums of products from `tables`; `terms` finds each pair's best correlation, `tail` says
how rarely a permutation would match it, and `evidence` combines the terms. `conditioned` stands
in for all that given confounders. `discoveries` picks the pairs to keep, and `descriptions` and
`spearman` give their correlations.
"""
