"""Observations with equal z, as one cell: their pairs are too many to list."""

from dataclasses import dataclass

from ..arrays import Array, arange, as_floats, namespace, to_device


@dataclass(frozen=True)
class Cells:
    """Each observation's cell; each cell's size, and one of its observations."""

    codes: Array
    sizes: Array
    leaders: Array

    def at_rows(self, by_cell: Array) -> Array:
        return namespace(by_cell).take(by_cell, self.codes, axis=-1)

    def split(self, variable: Array) -> tuple[Array, Array]:
        """The cells' means, and each observation's deviation from its own."""
        # Counted from its leader, a cell's level adds no rounding error to the running sums.
        leading = namespace(variable).take(variable, self.leaders, axis=1)
        offsets = variable - self.at_rows(leading)
        shifts = totals(offsets, self.codes, self.sizes.shape[0]) / self.sizes
        return leading + shifts, offsets - self.at_rows(shifts)


def cells_of(z: Array) -> Cells:
    xp, n = namespace(z), z.shape[1]
    order = xp.argsort(z[0, :], stable=False)
    leading = xp.take(z[0, :], order)
    changes = leading[1:] != leading[:-1]
    if not bool(xp.all(changes)):
        for component in reversed(xp.unstack(z)):
            order = xp.take(order, xp.argsort(xp.take(component, order), stable=True))
        ordered = xp.take(z, order, axis=1)
        changes = xp.any(ordered[:, 1:] != ordered[:, :-1], axis=0)
    edges = xp.concat([to_device([0], z), xp.nonzero(changes)[0] + 1, to_device([n], z)])
    codes = xp.cumulative_sum(xp.astype(changes, xp.int64), include_initial=True)
    return Cells(
        xp.take(codes, xp.argsort(order, stable=False)),
        as_floats(edges[1:] - edges[:-1]),
        xp.take(order, edges[:-1]),
    )


def totals(values: Array, labels: Array, count: int) -> Array:
    """Sums along the last axis for each label below `count`: a scatter, which the API lacks."""
    xp = namespace(values)
    order = xp.argsort(labels, stable=False)
    running = xp.cumulative_sum(xp.take(values, order, axis=-1), axis=-1, include_initial=True)
    edges = xp.searchsorted(xp.take(labels, order), arange(0, count + 1, labels))
    return xp.diff(xp.take(running, edges, axis=-1), axis=-1)
