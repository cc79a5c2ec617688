import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

import mwmc

CLEAN = pl.DataFrame(
    {
        "site": ["Köln", "Bad Ems", "Köln", "Bad Ems", "Köln"],
        "größe": [1.5, -2.25, None, 1234.5, 0.125],
        "count": [3, 10, 7, None, 12],
    }
)
TEXT = "site,größe,count\nKöln,1.5,3\nBad Ems,-2.25,10\nKöln,,7\nBad Ems,1234.5,\nKöln,0.125,12\n"
GERMAN = TEXT.replace(",", ";").replace(".", ",")
HEADER, *ROWS = TEXT.splitlines()
R_ROWS = ['"Köln",1.5,3', '"Bad Ems",-2.25,10', '"Köln",NA,7', '"Bad Ems",1234.5,NA']
R_BODY = "".join(f'"{i + 1}",{row}\n' for i, row in enumerate([*R_ROWS, '"Köln",0.125,12']))
R_TABLE = '"site","größe","count"\n' + R_BODY
SAVED = {
    "plain": TEXT,
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "decimal commas": GERMAN,
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\xa0234"),
    "thousands commas": TEXT.replace("1234.5", '"1,234.5"'),
    "accountant's minus": TEXT.replace("-2.25", "(2.25)"),
    "typographic minus": TEXT.replace("-", "\u2212"),
    "currency": TEXT.replace(",1.5", ",$1.5").replace("-2.25", "-$2.25"),
    "Windows line ends": TEXT.replace("\n", "\r\n"),
    "Mac line ends": TEXT.replace("\n", "\r"),
    "title": "Trial 7, final\n\n" + GERMAN,
    "padded title": "Trial 7,,\n,,\n" + TEXT,
    "details": "Exported,2024-03-01\nRows,5\n\n" + TEXT,
    "comments": "# from the lab\n# do not edit\n" + TEXT,
    "separator line": "sep=;\n" + GERMAN,
    "group names": "Where,Measures,\n" + TEXT,
    "empty rows": "\n".join(["", HEADER, "", *ROWS[:2], ",,", "  ", *ROWS[2:], ",,", ""]),
    "empty columns": "".join(f",{line},\n" for line in TEXT.splitlines()),
    "separator after the data only": "\n".join([HEADER, *(f"{row}," for row in ROWS)]),
    "short row": TEXT.replace("1234.5,", "1234.5"),
    "padded cells": TEXT.replace(",", " , "),
    "padded quotes": R_TABLE.replace(",", ", "),
    "gaps spelled out": TEXT.replace(",,", ",n/a,").replace(",\n", ",#DIV/0!\n"),
    "gaps as dashes": TEXT.replace(",,", ",-,").replace(",\n", ",NULL\n"),
    "decomposed accents": TEXT.replace("ö", "o\u0308", 2),
    "write.csv": '"",' + R_TABLE,
    "write.csv2": ('"",' + R_TABLE).replace(",", ";").replace(".", ","),
    "write.table": R_TABLE.replace(",", " "),
    "write.table with tabs": R_TABLE.replace(",", "\t"),
    "aligned": R_TABLE.replace(",", "    "),
}


def read(content, **options):
    raw = content.encode() if isinstance(content, str) else content
    return mwmc.read_table(io.BytesIO(raw), **options)


def column(cells, separator=",", **options):
    lines = [f"v{separator}k", *(f'"{cell}"{separator}{i}' for i, cell in enumerate(cells))]
    return read("\n".join(lines), **options)["v"].to_list()


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    return stream.getvalue()


def zipped(**files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it(form):
    assert_frame_equal(read(SAVED[form]), CLEAN)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings(encoding):
    assert_frame_equal(read(GERMAN.encode(encoding)), CLEAN)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_an_accent_that_first_appears_far_down(encoding):
    text = "a,b\n" + "Bern,1\n" * 50_000 + "Köln,2\n" * 50_000
    assert read(text.encode(encoding))["a"][-1] == "Köln"


def test_another_code_page_is_named():
    assert read("вес,рост\n1,2\n".encode("cp1251"), encoding="cp1251").columns == ["вес", "рост"]


@pytest.mark.parametrize(
    "writer", ["write_parquet", "write_ipc", "write_ipc_stream", "write_excel"]
)
def test_the_content_tells_the_format(writer, tmp_path):
    stream = io.BytesIO()
    getattr(CLEAN, writer)(stream)
    path = tmp_path / "data [copy].csv"
    path.write_bytes(stream.getvalue())
    assert_frame_equal(mwmc.read_table(path), CLEAN)


@pytest.mark.parametrize(
    "compress",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda content: zipped(**{"a/": "", "a/t.csv": content, "__MACOSX/a/._t.csv": "x"}),
    ],
)
def test_compressed_files(compress):
    assert_frame_equal(read(compress(TEXT.encode())), CLEAN)


@pytest.mark.parametrize("text", ["$1 €2", "81 ℃ 53 µm 16 ㎡", "é", "👨‍💻 ✅", "囱撤"])
def test_utf8_is_never_taken_for_another_encoding(text):
    assert read(f"a,b\nw{text},1\n")["a"][0] == f"w{text}"


def test_what_pandas_writes():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 3)))
    assert_frame_equal(read(frame.to_csv()), pl.DataFrame(frame.rename(columns=str)))
    assert read(frame.rename(columns=str).iloc[[5, 1, 2]].to_parquet())["row_name"][0] == 5


@pytest.mark.parametrize("names", [range(1990, 1996), [3, 8, 9, 20, 21, 40], [2, 1, 3, 4, 5, 6]])
def test_an_unnamed_first_column_is_data_unless_it_counts_the_rows(names):
    assert read(",v\n" + "".join(f"{name},1.5\n" for name in names))["row_name"].to_list() == [
        *names
    ]


def test_row_names_that_are_words_are_kept():
    frame = read('"a" "b"\n"Fiat 128" 1 2\n"say \\"hi\\"" 3 4\n"Valiant" 5 6\n')
    assert frame.to_dict(as_series=False) == {
        "row_name": ["Fiat 128", 'say "hi"', "Valiant"],
        "a": [1, 3, 5],
        "b": [2, 4, 6],
    }


@pytest.mark.parametrize(
    ("separator", "late", "value"),
    [(",", "2.5", 2.5), (";", "2,5", 2.5), (";", "1.234,5", 1234.5), (",", "N/A", None)],
)
def test_a_value_of_another_kind_far_down(separator, late, value):
    rows = [f"{i}{separator}{i % 7}" for i in range(5000)]
    frame = read("\n".join([f"a{separator}b", *rows, f"{late}{separator}1"]))
    assert frame["a"].to_list() == [*range(5000), value]


@pytest.mark.parametrize(
    ("extra", "remark"),
    [
        (TEXT + "Total,1233.875,32\n", r"row 7 \('Total'.* is a summary"),
        (TEXT + "Alle,1233.875,32\n", "is a summary of other rows"),
        (TEXT + "\nSource: the lab\n", r"row 8 \('Source: the lab'\) is a note"),
        ("\n".join([HEADER, ",cm,pieces", *ROWS]), "row 2 .* further row of headings"),
        (TEXT.replace("Köln,0", "KÖLN,0"), "'KÖLN' was read as 'Köln'"),
    ],
)
def test_what_is_set_aside_is_told(extra, remark):
    with pytest.warns(UserWarning, match=remark):
        assert_frame_equal(read(extra), CLEAN)


def test_rows_that_only_resemble_a_footer_stay():
    assert read("kind,v\nsum,1\nmean,2\nsum,3\nmean,4\n").height == 4
    assert read("day,v\n2024-01-01,1\n2024-01-02,2\n2024-01-03T10:00,\n").height == 3


@pytest.mark.parametrize("first", ["x,low", "new,<5"])
def test_a_first_row_with_a_stray_word_is_not_taken_for_units(first):
    with pytest.warns(UserWarning, match="but row 3 holds"):
        assert read(f"g,v\n\n{first}\ny,1\nx,3\ny,4\nx,5\ny,6\n").height == 6


def test_a_numpy_header_and_a_long_sequence():
    assert read("# x y\n1.5 2.5\n3.5 4.5\n").columns == ["x", "y"]
    limit = csv.field_size_limit()
    for end in ("\n", "\r"):
        assert read(f"gene,v{end}{'ACGT' * 50_000},1{end}A,2{end}")["v"].to_list() == [1, 2]
    assert csv.field_size_limit() == limit


def test_a_space_as_the_separator_stands_for_tabs_too():
    text = '18.0   8  \t"chevy malibu"\n15.5   6\t"ford"\n'
    assert read(text, separator=" ", header=False).rows() == [
        (18, 8, "chevy malibu"),
        (15.5, 6, "ford"),
    ]


@pytest.mark.parametrize(
    "cells",
    [
        ["Ann Lee", "Bo Ek", "Cy Young"],
        ["My car", "Fiat 128", "Volvo 240"],
        ["a;b", "c", "d;e;f", "g;h"],
        ["a\tb", "c", "d\te", "f"],
    ],
)
@pytest.mark.parametrize("name", ["name", "full name"])
def test_one_column_keeps_its_values_whole(name, cells):
    if name == "full name" and "Fiat 128" in cells:
        cells = [*cells, "Ford Model T"]  # or it would be a table with spaces between its columns
    assert read("\n".join([name, *cells])).to_dict(as_series=False) == {name: cells}


def test_one_column_of_values_with_a_separator_in_them():
    assert read("dose\n1,5\n2,25\n")["dose"].to_list() == [1.5, 2.25]
    assert read("body weight\n70 kg\n82 kg\n")["body weight"].to_list() == [70, 82]
    assert read("start time\n2024-01-31 10:00\n2024-02-01 11:30\n").columns == ["start time"]


def test_a_title_or_the_name_of_the_only_column():
    text = "tags\na;b\nc;d\ne;f\n"
    with pytest.raises(ValueError, match=r'row 1 has one field.*skip_rows=1.*separator=","'):
        read(text)
    assert read(text, skip_rows=1).columns == ["a", "b"]
    assert read(text, separator=",").columns == ["tags"]
    assert read("# Survey\n# 2024\nq;r\n" + "yes;no\nno;yes\n" * 5).columns == ["q", "r"]


def test_letter_case_that_matters_is_kept():
    genotypes = ["AA", "Aa", "aa"] * 3
    assert column(genotypes) == genotypes
    assert column(["Co", "CO"] * 4) == ["Co", "CO"] * 4
    assert column(["Bern", "BERN"] * 4, categorical="v") == ["Bern", "BERN"] * 4


def test_none_is_a_gap_among_numbers_and_a_label_among_words():
    assert column(["1", "None", "3"]) == [1, None, 3]
    assert column(["Low", "None", "NA", "Low"]) == ["Low", "None", None, "Low"]


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1.234", "2.500"], ",", [1.234, 2.5]),
        (["1.125", "2"], ",", [1.125, 2]),
        (["1,234", "2,500"], ";", [1.234, 2.5]),
        (["1.234", "0.500"], ";", [1.234, 0.5]),
        (["1.234", "2,5"], ";", [1234, 2.5]),
        (["1,234", "1,234,567"], ",", [1234, 1234567]),
        (["1'234.5", "12,34,567"], ";", [1234.5, 1234567]),
        (["1.5 kg", "2 kg"], ",", [1.5, 2]),
        (["1 kg", "2 g"], ",", ["1 kg", "2 g"]),
        (["12%", "7.5 %"], ",", [0.12, 0.075]),
        ([str(2**63 + 1), "1"], ",", [2**63 + 1, 1]),
        (["TRUE", "false", "NA"], ",", [True, False, None]),
    ],
)
def test_values(cells, separator, values):
    assert column(cells, separator) == values


@pytest.mark.parametrize(
    ("mark", "separator"), [(",", ","), (",", ";"), (".", ";"), (".", "\t"), (".", ",")]
)
def test_a_mark_that_may_group_thousands_needs_the_option(mark, separator):
    cells, other = [f"1{mark}234", "987"], "." if mark == "," else ","
    with pytest.raises(ValueError, match=rf"'v' holds '1\{mark}234'.*decimal="):
        column(cells, separator)
    assert column(cells, separator, decimal=mark) == [1.234, 987]
    assert column(cells, separator, decimal=other) == [1234, 987]


@pytest.mark.parametrize("columns", [None, "a"])
def test_another_column_settles_the_mark(columns):
    assert read("a;b\n1.234;0,5\n987;1,5\n", columns=columns)["a"].to_list() == [1234, 987]
    assert read("a;b\n1,234;0,5\n987;1,5\n", columns=columns)["a"].to_list() == [1.234, 987]
    assert read('a,b\n"1,234",0.5\n987,1.5\n', columns=columns)["a"].to_list() == [1234, 987]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%d%b%Y",
        "%y/%m/%d",
        "%d/%m/%y",
        "%Y-%b-%d",
        "%Y.%m.%d",
    ],
)
def test_dates(spelling):
    days = [date(2024, 2, 1), date(2023, 12, 31)]
    assert column([day.strftime(spelling) for day in days]) == days


@pytest.mark.parametrize("options", [{}, {"date_format": "%m/%d/%y"}])
def test_a_century_that_is_not_written(options):
    cells = ["3/17/78", "12/1/64", "7/13/03"]
    with pytest.raises(ValueError, match=r"'v' holds dates such as '12/1/64'.*latest_year="):
        column(cells, **options)
    assert [day.year for day in column(cells, latest_year=2020, **options)] == [1978, 1964, 2003]
    assert [day.year for day in column(cells[::2], **options)] == [1978, 2003]


def test_a_year_of_two_digits_may_be_first_or_last():
    cells = ["24/01/15", "24/02/20", "23/03/14"]
    with pytest.raises(ValueError, match='date_format="%d/%m/%y" or date_format="%y/%m/%d"'):
        column(cells)
    assert column(cells, date_format="%y/%m/%d")[0] == date(2024, 1, 15)


def test_times():
    moment = datetime(2024, 1, 31, 14, 5)
    assert column(["2024-01-31 14:05", "2024-02-01"]) == [moment, datetime(2024, 2, 1)]
    assert column(["2024-01-31T15:05:00+01:00", "2024-01-31T14:05:00Z"]) == [moment] * 2
    assert column(["1/31/2024 2:05 PM", "1/31/2024 14:05"]) == [moment] * 2
    assert column(["9:30", "14:05:10"]) == [time(9, 30), time(14, 5, 10)]


def test_dates_in_doubt_need_the_option_unless_they_are_not_read():
    text = "day,v\n01/02/2024,1\n03/04/2024,2\n"
    with pytest.raises(ValueError, match=r"'day' holds dates such as '01/02/2024'.*date_format="):
        read(text)
    assert read(text, date_format="%m/%d/%Y")["day"][0] == date(2024, 1, 2)
    assert read(text, columns="V").columns == ["v"]


def test_a_date_format_may_spell_a_number():
    assert read("day,v\n20240131,1\n20240201,2\n", date_format="%Y%m%d").rows() == [
        (date(2024, 1, 31), 1),
        (date(2024, 2, 1), 2),
    ]


def test_a_stray_word_is_never_guessed_at():
    cells = ["1", "2", "<5", "4", "-999.0", "6"]
    with pytest.warns(UserWarning, match="'v' is nearly all numbers, but row 4 holds '<5'"):
        assert column(cells) == cells
    assert column(cells, missing=["<5", "-999"]) == [1, 2, None, 4, None, 6]


@pytest.mark.parametrize(
    ("cells", "values", "side"),
    [
        (["0.05", "<0.05", "2", "< 0.05", "<0.01"], [0.05, 0.005, 2, 0.005, 0.005], "below"),
        (["≤0,1", "0,1", "0,3"], [0.05, 0.1, 0.3], "below"),
        (["<0", "0", "4"], [-1, 0, 4], "below"),
        (["3", ">100", "100"], [3, 150, 100], "above"),
    ],
)
def test_values_beyond_a_limit_are_ranked_beyond_the_others(cells, values, side):
    with pytest.warns(UserWarning, match=f"in 'v', values such as .* ranked {side} all others"):
        assert column(cells) == values


def test_brackets_of_a_scale_are_labels():
    cells = ["<18", "18-65", ">65", "18-65"]
    assert column(cells) == cells


@pytest.mark.parametrize("code", ["-999", "9999", "-99", "999.9", "-9", "99"])
@pytest.mark.parametrize("typed", [False, True])
def test_a_code_for_a_missing_value_is_pointed_out(code, typed):
    text = "v\n" + "\n".join(["1.5", code, "20", "13", code, "7"])
    stream = io.BytesIO()
    pl.read_csv(text.encode()).write_parquet(stream)
    content = stream.getvalue() if typed else text
    with pytest.warns(
        UserWarning, match=f"'v' may have {code} .* " + re.escape(f'missing="{code}"')
    ):
        assert read(content)["v"].null_count() == 0
    assert read(content, missing=code)["v"].null_count() == 2


def test_nines_among_their_like_are_values():
    assert column(["99", "60", "35", "99"]) == [99, 60, 35, 99]
    assert column(["-999", "-700", "500", "80"]) == [-999, -700, 500, 80]


def test_two_currencies_are_not_one_scale():
    assert column(["$1", "€2"]) == ["$1", "€2"]


def test_codes_keep_their_spelling():
    frame = read("code,v\n1.1,1\n1.10,2\nNA,3\n", categorical="CODE")
    assert frame["code"].dtype == pl.Categorical
    assert frame["code"].to_list() == ["1.1", "1.10", None]


def test_a_table_without_names():
    text = "5.1,3.5,setosa\n4.9,3.0,setosa\n"
    with pytest.raises(ValueError, match=r"row 1 holds numbers.*header=False"):
        read(text)
    assert read(text, header=False).shape == (2, 3)
    with pytest.raises(ValueError, match="row 1 holds numbers"):
        read("1,2,3\n4,5,6\n")
    assert read(text, header=True).columns == ["5.1", "3.5", "setosa"]
    assert read("Output\nland,2019,2020\nA,1,2\nB,3,4\n").columns == ["land", "2019", "2020"]


def test_skip_rows_names_the_header():
    assert read("a,b\n1,2\n\nc,d\n3,4\n5,6\n", skip_rows=3).columns == ["c", "d"]


def test_names_that_polars_would_take_for_patterns():
    with pytest.warns(UserWarning, match="is a pattern to Polars"):
        assert read("^a.*$,*,cell\nx,1,2.5\ny,2,\n").columns == ["^a.*$_1", "*_2", "cell"]


def test_repeated_names():
    with pytest.warns(UserWarning, match="column 2 is called 'a_2'"):
        assert read("a,a,b\n1,2,3\n").columns == ["a", "a_2", "b"]


def test_quotation_marks_and_line_breaks_in_text():
    frame = read('size,"two\nlines"\n5" disk,1\n"a ""b""\nc",2\n8" disk,3\n')
    assert frame.columns == ["size", "two lines"]
    assert frame["size"].to_list() == ['5" disk', 'a "b"\nc', '8" disk']


def test_a_workbook_as_people_keep_it():
    table = [[None, *row] for row in [CLEAN.columns, [], *CLEAN.rows()]]
    content = workbook(Notes=[["Read me"], ["by", "me"]], Data=[["Trial 7"], [], *table])
    assert_frame_equal(read(content), CLEAN)


def test_a_workbook_keeps_every_digit_and_its_dates():
    rows = [(1.234, 1.2345678901234e-12, date(2024, 1, 2)), ("2,5", 1.0, date(2024, 3, 4))]
    assert read(workbook(Data=[["a", "b", "c"], *rows])).rows() == [rows[0], (2.5, *rows[1][1:])]


def test_a_merged_cell_holds_for_each_of_its_rows():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["group", "v"])
        sheet.write_column("B2", [1, 2, 3, 4])
        sheet.merge_range("A2:A3", "a")
        sheet.merge_range("A4:A5", "b")
    assert read(stream.getvalue())["group"].to_list() == ["a", "a", "b", "b"]


def test_a_hidden_sheet_is_read_only_by_name():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for name in ("Old", "Data"):
            pl.DataFrame({name: [1, 2], "v": [3, 5]}).write_excel(book, name)
        book.get_worksheet_by_name("Data").activate()
        book.get_worksheet_by_name("Old").hide()
    assert read(stream.getvalue()).columns == ["Data", "v"]
    assert read(stream.getvalue(), sheet="Old").columns == ["Old", "v"]


def test_rows_of_a_workbook_are_counted_as_it_shows_them():
    rows = [["a", "b"], [1, 2], [3, 5], [], ["item", "price"], [7, 8]]
    with pytest.raises(ValueError, match=r'row 5 .* another table; pass rows="2-3"'):
        read(workbook(Data=rows))
    assert read(workbook(Data=rows), rows="2-3").rows() == [(1, 2), (3, 5)]
    assert read(workbook(Data=rows), skip_rows=4).rows() == [(7, 8)]


def test_two_tables_need_the_sheet():
    content = workbook(One=[["a", "b"], [1, 2], [3, 4]], Two=[["c", "d"], [5, 6], [7, 8]])
    with pytest.raises(ValueError, match=r"'One', 'Two' could each.*sheet="):
        read(content)
    assert read(content, sheet="two").columns == read(content, sheet=2).columns == ["c", "d"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n \n", {}, "is empty"),
        ("a,b\n", {}, "no rows of data"),
        ("a,b\n1,x\n2,y,z\n3,x\n4,y\n", {}, "row 3 has 3 fields where the header has 2"),
        ('a,b\n1,x\n2,"y\n3,x\n', {}, "line 3 has a quotation mark without its pair"),
        (b"PAR1 cut short", {}, "damaged"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], {}, "damaged"),
        (bytes(range(256)) * 9, {}, "in no format that mwmc reads"),
        (TEXT, {"encoding": "ascii"}, "not ascii text"),
        (TEXT, {"encoding": "klingon"}, "encoding must be"),
        (TEXT, {"separator": "::"}, "one character"),
        (TEXT, {"rows": "2..5"}, "rows must be like"),
        (TEXT, {"rows": "50-60"}, "no rows of data"),
        (TEXT, {"latest_year": 25}, "latest_year must be"),
        (b"BZh91AY&SY cut short", {}, "damaged"),
        (zipped(a="x", b="y"), {}, "holds 2 files"),
        (TEXT, {"sheet": 1}, "sheet= does not apply"),
        (TEXT, {"columns": "cuont"}, "did you mean 'count'"),
        (TEXT, {"categorical": "sight"}, "categorical: there is no column"),
        (TEXT, {"date_format": "%d/%m/%Y"}, "fits no column"),
        (TEXT, {"date_format": "dd/mm/yyyy"}, "date_format must be like"),
    ],
)
def test_errors_name_the_cause(content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)
