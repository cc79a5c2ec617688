"""The PC algorithm on numbered nodes: `find_skeleton`, `find_colliders`, then `orient`.

See Spirtes, Glymour and Scheines (2000), Causation, Prediction, and Search. The numbering only
settles exact ties between p-values.
"""

from .colliders import find_colliders
from .knowledge import Knowledge, Pair
from .orientation import Pattern, orient
from .skeleton import Answers, Search, Skeleton, Test, find_skeleton

__all__ = [
    "Answers",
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
