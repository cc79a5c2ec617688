"""The permutation null: which permutations (`designs`), all at once (`engine`), to a p-value."""
