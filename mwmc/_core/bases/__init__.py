"""Transforms: from a column to its ranks, scalings, wavelets, hats and features."""
