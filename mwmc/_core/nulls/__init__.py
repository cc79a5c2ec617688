"""Null distributions: by permutation, by sign flips, and by large deviations."""
