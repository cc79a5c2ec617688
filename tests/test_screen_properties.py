"""What `screen` promises of any table."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mwmc._core.bases.ties import tied
from tests.samples import columns, row_orders
from tests.test_screen import assert_same, by_pair, screen


@st.composite
def tables(draw):
    """Numbers of any size and categories, with ties, gaps, and columns that follow the first."""
    n, table = draw(st.integers(8, 48)), {}
    first = draw(columns(n))
    for name in "abcd"[: draw(st.integers(2, 4))]:
        values = draw(st.just(first) | columns(n, extreme=True))
        if draw(st.booleans()) and draw(st.booleans()):
            values = np.array(list("uvw"))[stats.rankdata(values, "dense") % 3]
        gaps = draw(st.sets(st.integers(0, n - 1), max_size=n // 2))
        table[name] = pl.Series(values).scatter(sorted(gaps), None)
    return pl.DataFrame(table)


@given(tables(), st.sampled_from(["bh", "by"]))
def test_every_pair_has_values_within_their_bounds_and_scipys_qvalue(table, fdr):
    found = screen(table, fdr=fdr)
    assert sorted(found.select("x", "y").rows()) == list(combinations(table.columns, 2))
    assert found["pvalue"].is_sorted()
    assert found["qvalue"].to_numpy() == pytest.approx(
        stats.false_discovery_control(found["pvalue"], method=fdr), rel=1e-9, abs=0
    )
    for row in found.iter_rows(named=True):
        pair = table.select(row["x"], row["y"]).drop_nulls()
        assert row["n"] == len(pair)
        assert 0 < row["pvalue"] <= row["qvalue"] <= 1
        assert 0 <= row["coefficient"] <= 1
        assert all(row[name] is None or -1 <= row[name] <= 1 for name in ("pearson", "spearman"))
        if min(len(set(column)) for column in pair) < 2:
            assert (row["pvalue"], row["coefficient"]) == (1, 0)


@given(tables(), st.data())
def test_the_order_of_rows_and_columns_changes_nothing(table, data):
    rows, names = data.draw(row_orders(len(table))), data.draw(st.permutations(table.columns))
    assert_same(screen(table[rows, names]), screen(table))


@given(tables(), st.sampled_from([pl.Expr.exp, pl.Expr.log, pl.Expr.sqrt]))
def test_an_increasing_map_changes_only_pearsons_correlation(table, increasing):
    # The map goes through the ranks, since rounding could tie the images of close values.
    floats = pl.col(pl.Float64)
    table = table.with_columns(  # neighbouring floats are read as equal
        c.clone().scatter(c.is_not_null().arg_true(), tied(c.drop_nulls().to_numpy()))
        for c in table.select(floats)
    )
    mapped = table.with_columns(increasing(floats.rank("dense").cast(pl.Float64)))
    assert_same(*(screen(each).drop("pearson") for each in (mapped, table)))


@given(tables())
def test_a_pairs_pvalue_does_not_depend_on_the_other_columns(table):
    alone, among = screen(table.select("a", "b")), by_pair(screen(table)).head(1)
    assert_same(alone.drop("qvalue"), among.drop("qvalue"))
