"""What the caller knows of the graph: required and forbidden edges, and tiers."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import TypeAlias

from ..._core.graphs import Knowledge, Pair
from ..._inputs.names import column_places
from ..._inputs.variables import HasColumns

Arrows: TypeAlias = Iterable[Sequence[str]] | HasColumns
Tiers: TypeAlias = Iterable[str | Iterable[str]]


def read_knowledge(
    names: Sequence[str], required: Arrows | None, forbidden: Arrows | None, tiers: Tiers | None
) -> tuple[Knowledge, tuple[tuple[str, ...], ...]]:
    """Also the names in each tier that has any."""
    arrows = _arrows("required", required, names), _arrows("forbidden", forbidden, names)
    tier_of = _tiers(tiers, names)
    named = tuple(
        tuple(names[node] for node in tier_of if tier_of[node] == tier)
        for tier in sorted(set(tier_of.values()))
    )
    return Knowledge.of(names, *arrows, tier_of), named


def _arrows(option: str, arrows: Arrows | None, names: Sequence[str]) -> list[Pair]:
    if arrows is None:
        return []
    found = []
    for arrow in _listed(option, _rows(arrows) if hasattr(arrows, "columns") else arrows):
        listed = [] if isinstance(arrow, str | Set) else _listed(option, arrow)
        ends = column_places(option, listed, names) if len(listed) == 2 else []
        if len(set(ends)) != 2:
            raise ValueError(
                f'{option} must hold pairs of two different columns, as in [("cause", "effect")], '
                f"not {arrow!r}"
            )
        found.append((ends[0], ends[1]))
    return found


def _rows(frame: object) -> list[tuple[object, ...]]:
    from ..._inputs.frames import frame_rows  # lists need no frame library

    return frame_rows(frame)


def _tiers(tiers: Tiers | None, names: Sequence[str]) -> dict[int, int]:
    if isinstance(tiers, Set):
        raise TypeError("tiers is a set, which has no order; give a list, earliest first")
    found: dict[int, int] = {}
    for tier, members in enumerate([] if tiers is None else _listed("tiers", tiers)):
        listed = [members] if isinstance(members, str | int) else _listed("tiers", members)
        for node in column_places("tiers", listed, names):
            if found.setdefault(node, tier) != tier:
                raise ValueError(f"tiers has {names[node]!r} in two tiers; keep it in one")
    return found


def _listed(option: str, items: object) -> list[object]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"{option} must be a list of lists of column names, but has {items!r}")
    return list(items)
