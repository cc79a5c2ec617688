"""Graphs on numbered nodes.

`by_order` is the default search. The PC algorithm (Spirtes, Glymour and Scheines 2000) is
`find_skeleton`, `find_colliders`, then `orient`. `separation` says what a graph implies, and
`blanket` selects the columns that tell about one.
"""

from .colliders import find_colliders
from .knowledge import Knowledge, Pair
from .orientation import Pattern, orient
from .skeleton import Answers, Finding, Given, Search, Skeleton, Test, find_skeleton

__all__ = [
    "Answers",
    "Finding",
    "Given",
    "Knowledge",
    "Pair",
    "Pattern",
    "Search",
    "Skeleton",
    "Test",
    "find_colliders",
    "find_skeleton",
    "orient",
]
