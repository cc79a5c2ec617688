"""Ren et al.'s `coefficient` and `wit`."""
