"""A table that is written to a file reads back."""

import io
from datetime import date

import polars as pl
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import mwmc
from mwmc._inputs.objects import object_column

# The first letter keeps a word from spelling a gap or a boolean.
words = st.text("abcxyzé中", max_size=4).map("w{}".format)
labels = st.builds(str.join, st.sampled_from(list(" ,;|\t\n\"'\\")), st.lists(words, min_size=1))
VALUES = {
    pl.Int64: st.integers(-(2**63), 2**63 - 1),
    pl.Float64: st.floats(allow_nan=False),
    pl.String: labels,
    pl.Date: st.dates(min_value=date(1000, 1, 1)),
    pl.Boolean: st.booleans(),
}
separators = st.sampled_from(",;\t|")


@st.composite
def tables(draw, values=VALUES):
    """Any cell may be a gap, but each column has a value somewhere."""
    rows = draw(st.integers(0, 7))
    columns = []
    for name in draw(st.lists(words, min_size=1, max_size=4, unique=True)):
        dtype = draw(st.sampled_from(list(values)))
        cells = draw(st.lists(values[dtype] | st.none(), min_size=rows, max_size=rows))
        cells.insert(draw(st.integers(0, rows)), draw(values[dtype]))
        columns.append(pl.Series(name, cells, dtype))
    return pl.DataFrame(columns)


def assert_reads_back(table, separator, /, **options):
    found = mwmc.read_table(io.BytesIO(table.write_csv(separator=separator).encode()), **options)
    without_empty_rows = table.filter(~pl.all_horizontal(pl.all().is_null()))
    assert_frame_equal(found, without_empty_rows, check_exact=True)


@pytest.mark.parametrize("writer", ["write_parquet", "write_ipc", "write_ipc_stream"])
@given(table=tables(values=VALUES | {pl.String: st.text(), pl.Float64: st.floats()}))
def test_typed_formats_read_back(writer, table):
    stream = io.BytesIO()
    getattr(table, writer)(stream)
    assert_frame_equal(mwmc.read_table(io.BytesIO(stream.getvalue())), table, check_exact=True)


@given(tables(), separators)
@example(pl.DataFrame({"id": [2**63 - 1, 1]}), ",")
def test_text_reads_back_when_its_form_is_stated(table, separator):
    assert_reads_back(table, separator, separator=separator, decimal=".", header=True)


@given(tables(), separators)
@example(pl.DataFrame({"w": ["wa wb", "wc wd", "we wf"]}), ",")
@example(pl.DataFrame({"w": ["wa;wb", "wc", "we;wf", "wg\twh"]}), ",")
@example(pl.DataFrame({"w": ["wa", "wa", "wa", "w, wb; wc"], "wv": [1, 2, 5, None]}), ",")
def test_text_reads_back_without_options(table, separator):
    try:
        assert_reads_back(table, separator)
    except ValueError as error:
        # Between semicolons, 1.125 may be a thousand and more.
        assume(not (separator == ";" and "name the decimal mark" in str(error)))
        # One column whose values all hold a separator may be a table under a title.
        assume(not (table.width == 1 and "if it names the only column" in str(error)))
        raise


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.integers(1, 3),
)
def test_written_numbers_read_alike_in_a_file_and_in_memory(numerators, marks, decimals):
    # 0.5 shows which mark is the decimal one.
    values = [0.5, *(numerator / 10**decimals for numerator in numerators)]
    texts = [f"{value:,.{decimals}f}".translate(str.maketrans(",.", marks)) for value in values]
    content = "\n".join(["amount", *texts]).encode()
    in_file = mwmc.read_table(io.BytesIO(content), separator=";", header=True)
    assert in_file["amount"].to_list() == values
    assert object_column("amount", texts).values.tolist() == values
