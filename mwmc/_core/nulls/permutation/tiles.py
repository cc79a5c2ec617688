"""Tables too large to hold, a tile at a time: the spectra of all rows are held instead."""

from collections.abc import Callable, Iterator

from ...arrays import FloatArray, namespace, row_major
from ...bases.feature_maps import Features
from ...execution import Execution, spans
from .designs import Cycles, Design
from .engine import Subtable, chunks_of, orders_of_x
from .lengths import TILE_DRAWS
from .orderings import Orderings
from .spectra import at_shifts, products, spectra


def tiled_tables(
    x: Features, y: Features, design: Design, execution: Execution
) -> Iterator[tuple[int, Callable[[Subtable], FloatArray]]]:
    """For each batch of rounds, its number of permutations, and a function that gives any tile.

    A tile has the shape (x features, y features, permutations), the `dropped` ones among them.
    """
    xp = namespace(x.anchor)

    def held(features: Features, orders: Orderings, part: Cycles) -> FloatArray:
        chunks = chunks_of(part, execution.rows_a_chunk(features.size))
        each = list(execution.map(lambda span: spectra(features, orders(*span), part), chunks))
        whole = xp.concat(each, axis=2) if len(each) > 1 else each[0]
        del each
        if part.count == 1:
            return row_major(whole)
        # Laid out for `products`, which multiplies the matrices of each frequency.
        return xp.permute_dims(row_major(xp.permute_dims(whole, (1, 3, 4, 0, 2))), (3, 0, 4, 1, 2))

    of_y = [xp.conj(held(y, design.order, part)) * part.length for part in design.parts]
    batches = spans(design.rounds, TILE_DRAWS // max(x.n, design.per_round))
    for first, last, orders in orders_of_x(design, batches, x.anchor):
        of_x = [held(x, orders, part) for part in design.parts]

        def tile(subtable: Subtable, of_x: list[FloatArray] = of_x) -> FloatArray:
            a, b = subtable
            terms = zip(of_x, of_y, design.parts, strict=True)
            sums = (at_shifts(products(f[a, ...], g[b, ...]), part) for f, g, part in terms)
            total = next(sums)
            for term in sums:
                total += term
            return xp.reshape(total, (*total.shape[:2], -1))

        yield (last - first) * design.per_round, tile
