"""`--strata` and `--cluster`, for the commands on whole tables."""

from argparse import Namespace
from collections.abc import Sequence
from typing import TypedDict

from ..._files.formats import Reading
from ..._files.request import find_columns
from ..source import load, require_values


class Groups(TypedDict):
    strata: list[str] | None
    cluster: list[str] | None


def groups(arguments: Namespace, reading: Reading) -> Groups:
    strata, cluster = (
        find_columns(f"--{role}", getattr(arguments, role), reading.frame.columns)
        for role in ("strata", "cluster")
    )
    require_values(reading, [*strata, *cluster])
    return Groups(strata=strata or None, cluster=cluster or None)


def load_chosen(arguments: Namespace, roles: Sequence[str] = ()) -> Reading:
    """All columns; or those of `--columns`, the groups and these further roles."""
    chosen = [*arguments.columns, *roles, *arguments.strata, *arguments.cluster]
    reading = load(arguments, list(dict.fromkeys(chosen)) if arguments.columns else None)
    require_values(reading, reading.frame.columns)
    return reading
