"""Rows that are not data are dropped where the table proves it, and refused where it may be."""

import io
import re

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mwmc

from .test_read_table import read

rng = np.random.default_rng(0)
VALUES = np.column_stack([rng.normal(100, 5, 30).round(1), rng.poisson(40, 30)])
HEAD = "group,a,b\n"
LABELS = {
    "groups": ["AB"[k % 2] for k in range(30)],
    "names": [f"place {chr(65 + k)}" for k in range(30)],
    "numbers": range(1, 31),
}
THIRDS = [slice(0, 8), slice(8, 19), slice(19, 30)]


def row(label, statistic, rows=slice(None)):
    return f"{label},{','.join(f'{statistic(column):.2f}' for column in VALUES[rows].T)}\n"


def sd(column):
    return column.std(ddof=1)


@pytest.fixture(params=LABELS)
def lines(request):
    return [f"{k},{a},{b:.0f}\n" for k, (a, b) in zip(LABELS[request.param], VALUES, strict=True)]


SUMMARISED = {
    "total": lambda d: [*d, row("Összesen", sum)],
    "mean, SD and N": lambda d: [*d, row("M", np.mean), row("SD", sd), row("N", len)],
    "N first": lambda d: [*d, ",,\n", row("n", len), row("", np.mean), row("s", np.std)],
    "R's summary": lambda d: [*d, *(row(f.__name__, f) for f in (min, np.median, np.mean, max))],
    "above": lambda d: [row("合計", sum), row("平均", np.mean), *d],
    "sorted in": lambda d: [*d[:17], row("World", sum), *d[17:]],
    "subtotals": lambda d: [
        *(x for t in THIRDS for x in [*d[t], row("Sub", sum, t)]),
        row("All", sum),
    ],
    "totals over groups": lambda d: [
        x for t in THIRDS for x in [row(f"R{t.start}", sum, t), *d[t]]
    ],
    "means of groups": lambda d: [x for t in THIRDS for x in [*d[t], row("Avg", np.mean, t)]],
    "total and note": lambda d: [*d, row("Total", sum), "\nSource: the lab\n"],
    "words": lambda d: [*d, "Mean (SD),99.4 (4.1),40.2 (6.3)\n"],
    "questions": lambda d: ["Which group?,How tall?,How many?\n", ",cm,pieces\n", *d],
}


@pytest.mark.parametrize("form", SUMMARISED)
def test_rows_that_are_proved_not_to_be_data_are_skipped_with_a_note(lines, form):
    with pytest.warns(UserWarning, match=r"row \d+ .* was skipped"):
        found = read(HEAD + "".join(SUMMARISED[form](lines)))
    assert_frame_equal(found, read(HEAD + "".join(lines)))


DOUBTFUL = {
    "a total of more rows": lambda d: [*d, row("Total", lambda column: 1.3 * sum(column))],
    "an unknown statistic last": lambda d: [*d, row("Sum", sum), row("CV", lambda c: 7.77)],
    "an unknown statistic first": lambda d: [*d, row("CV", lambda c: 7.77), row("Sum", sum)],
    "a second table": lambda d: [*d, "\n", "site,low,high\n", *d[:20]],
    "a narrower table": lambda d: [*d, "\n", "Prices\n", "item,price\n", "tea,2\n" * 20],
    "the header again": lambda d: [*d[:15], HEAD, *d[15:]],
    "a note with a number": lambda d: [*d, "\n", "Source: the lab, 2024\n"],
}


@pytest.mark.parametrize("form", DOUBTFUL)
def test_a_row_in_doubt_is_refused_with_the_option_that_settles_it(lines, form):
    text = HEAD + "".join(DOUBTFUL[form](lines))
    with pytest.raises(ValueError, match=r"row \d+ \(.*\) may be") as refusal:
        read(text)
    without, _ = re.findall(r'rows="(.*?)"', str(refusal.value))
    assert_frame_equal(read(text, rows=without), read(HEAD + "".join(lines)))


def test_stated_rows_are_read_whatever_they_look_like(lines):
    text = HEAD + "".join(lines) + row("31", sum)
    assert read(text, rows="2-").height == 31
    assert read(text, rows="3,5-6")["a"].to_list() == VALUES[[1, 3, 4], 0].tolist()


def test_a_wider_second_table_or_one_above_the_header(lines):
    first, second = HEAD + "".join(lines), "\np,q,r,s,t\n" + "1,2,3,4,5\n2,3,5,7,9\n" * 30
    with pytest.raises(ValueError, match=r"a table seems to start in row 33 .*skip_rows=32"):
        read(first + second)
    assert read(first + second, skip_rows=32).shape == (60, 5)
    assert read(first + second, rows="2-31").shape == (30, 3)


def test_the_total_of_a_few_small_numbers():
    text = "x,y\n1,10\n2,25\n3,31\n4,47\n10,113\n"
    with pytest.warns(UserWarning, match=r"row 6 .* is a summary"):
        assert read(text).height == 4
    with pytest.raises(ValueError, match=r"row 6 .* may be a summary"):
        read("n,v\na,12\nb,15\nc,9\nd,22\nall,58\n")


def test_a_summary_under_a_long_table():
    table = pl.DataFrame({"a": rng.normal(size=40_000).round(3), "b": rng.poisson(9, 40_000)})
    with pytest.warns(UserWarning, match="row 40002 .* as were 1 more"):
        found = read(
            pl.concat([table, table.mean(), table.std()], how="vertical_relaxed")
            .write_csv()
            .replace(".0\n", "\n")
        )
    assert_frame_equal(found, table)


@pytest.mark.parametrize("question", ["Do you run?,Do you swim?", "Q,R"])
def test_further_headings_over_text_answers(question):
    text = f'Q1,Q2\n{question}\n"{{""id"":1}}","{{""id"":2}}"\n' + "No,Yes\nYes,No\nNo,No\n" * 5
    with pytest.raises(ValueError, match=r'row 2 .* further row of headings; pass rows="4-18"'):
        read(text)
    assert read(text, rows="4-18").shape == (15, 2)


@pytest.mark.parametrize(
    "text",
    [
        "state,people,area\nMN,5.7,225\nIA,3.2,146\nNE,2.0,200\nND,0.8,183\nSD,0.9,199\n",
        "word,uses\nthe,90\nof,70\nsum,12\nmean,30\nTotal,8\n",
        "x,y,z\n" + "".join(f"{k},{2 * k},{k * k}\n" for k in range(31)),
        "t,u,yield\n-1,-1,39.3\n-1,1,40\n1,-1,40.9\n1,1,41.5\n0,0,40.3\n0,0,40.5\n",
        "a,b,c\n" + "3,3,3\n1,5,2\n5,1,4\n" * 9 + "3,3,3\n",
        "site,v\nBern,1\nBern,4\nBern,2\nSt. Mary's (annex),\n",
        "kind,v\nrare,3\n" + "usual,1\nother,2\n" * 10 + "\nusual,5\n",
    ],
)
def test_observations_that_resemble_something_else_stay(text):
    assert read(text).height == len(text.split()) - 1 - text.count(" ")


@pytest.mark.parametrize("table", [mwmc.datasets.auto_mpg(), mwmc.datasets.sachs()])
def test_real_tables_read_back_in_any_order(table):
    for name in table.columns[:8]:
        for rows in (table.sort(name), table.sort(name, descending=True).head(25)):
            assert_frame_equal(read(rows.write_csv()), rows)


def test_a_footer_of_least_and_greatest_scores_is_not_kept():
    scores = np.random.default_rng(0).integers(1, 6, (40, 4))
    body = "who,a,b,c,d\n" + "".join(
        f"P{k},{a},{b},{c},{d}\n" for k, (a, b, c, d) in enumerate(scores)
    )
    assert mwmc.read_table(io.BytesIO(body.encode())).height == 40
    with pytest.raises(ValueError, match="rows="):
        mwmc.read_table(io.BytesIO((body + "Min,1,1,1,1\nMax,5,5,5,5\n").encode()))
