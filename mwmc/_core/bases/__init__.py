"""Transforms: from a column to ranks, wavelets and feature maps."""
