"""Which products of main effects enter the dictionary. This is bookkeeping, on the host."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod

import numpy as np

from ..arrays import Floats, Indices

# The budget of products. Time grows with the square of the number of terms.
_PER_COLUMN = 32
_MOST = 640
# Products are sought up to this cost, which is past what the budget can hold.
_DEAREST = 64
# A curved main effect is accompanied by this many finer ones.
_FINER = 2


@dataclass(frozen=True)
class Plan:
    """The terms of a dictionary: the `n_main` main effects, then their products.

    Attributes
    ----------
    products
        For each number of factors, the main effects that each product multiplies.
    cost
        For each term, the product of its factors' orders, doubled for each further factor.
    companions
        For each term, itself and the terms that a smooth function with it is likely to need.
    """

    n_main: int
    products: tuple[Indices, ...]
    cost: Floats
    companions: tuple[tuple[int, ...], ...]


@lru_cache(maxsize=64)
def plan(sizes: tuple[int, ...], levels: tuple[int, ...], detail: float) -> Plan:
    """The plan for numeric columns with bases of these sizes, then factors with these levels."""
    # A factor's indicators have no order, so they share a cost that grows with their number.
    orders = [list(range(1, size + 1)) for size in sizes] + [[max(1, c // 4)] * c for c in levels]
    column = [j for j, each in enumerate(orders) for _ in each]
    order = [k for each in orders for k in each]
    budget = int(detail * min(_PER_COLUMN * len(orders), _MOST))
    products = sorted(_cheapest_products(column, order, budget), key=len)
    terms = [(main,) for main in range(len(order))] + products
    position = {term: i for i, term in enumerate(terms)}

    def near(main: int, alone: bool) -> range:
        if column[main] >= len(sizes):
            # If an effect differs in one category, every category gets its own.
            first, count = column.index(column[main]), levels[column[main] - len(sizes)]
            return range(main, main + 1) if alone else range(first, first + count)
        first, finer = main - order[main] + 1, _FINER * (alone and order[main] > 1)
        return range(first, first + min(order[main] + finer, sizes[column[main]]))

    def companions(term: tuple[int, ...]) -> tuple[int, ...]:
        nearby = product(*(near(main, len(term) == 1) for main in term))
        return tuple(position[other] for other in nearby if other in position)

    lengths = sorted({len(term) for term in products})
    return Plan(
        len(order),
        tuple(np.array([term for term in products if len(term) == k]) for k in lengths),
        np.array([prod(order[main] for main in term) * 2.0 ** (len(term) - 1) for term in terms]),
        tuple(map(companions, terms)),
    )


def _cheapest_products(column: list[int], order: list[int], budget: int) -> list[tuple[int, ...]]:
    """Products of main effects of distinct columns, in whole classes of equal cost and length.

    Taking part of a class would make the result depend on the order of the columns.
    """
    classes: dict[tuple[int, int], list[tuple[int, ...]]] = {}
    for main, k in enumerate(order):
        classes.setdefault((k, 1), []).append((main,))
    taken: list[tuple[int, ...]] = []
    refused: set[tuple[int, int]] = set()
    for cost in range(2, _DEAREST + 1, 2):
        for length in range(2, cost.bit_length() + 1):
            # A product is a shorter one times a main effect of order k from a later column.
            heads = {
                k: (cost // (2 * k), length - 1)
                for k in range(1, cost // 2 + 1)
                if cost % (2 * k) == 0
            }
            found = [
                (*head, last)
                for k, kind in heads.items()
                for head in classes.get(kind, [])
                for (last,) in classes.get((k, 1), [])
                if column[last] > column[head[-1]]
            ]
            if len(taken) + len(found) <= budget and refused.isdisjoint(heads.values()):
                classes[cost, length] = found
                taken += found
            else:
                refused.add((cost, length))
    return taken
