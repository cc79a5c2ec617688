"""Null distributions: by permutation, by sign flips (drawn or by formula), by large deviations."""
