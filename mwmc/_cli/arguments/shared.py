"""Options that several commands take."""

import argparse
from collections.abc import Sequence


def add_columns(parser: argparse._ActionsContainer, option: str, meaning: str) -> None:
    parser.add_argument(option, nargs="+", action="extend", default=[], metavar="COL", help=meaning)


def add_number(parser: argparse._ActionsContainer, option: str, meaning: str) -> None:
    parser.add_argument(option, type=int, metavar="N", help=meaning)


def add_alpha(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--alpha", type=float, default=0.05, help=f"{meaning} (default 0.05)")


def add_resamples(parser: argparse.ArgumentParser, meaning: str) -> None:
    meaning += " (default 999)"
    parser.add_argument("--n-resamples", type=int, default=999, metavar="N", help=meaning)


def add_choice_of_columns(parser: argparse.ArgumentParser) -> None:
    add_columns(parser, "--columns", "use only these columns")
    add_columns(parser, "--exclude", "leave these columns out")


def add_running(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    add_number(group, "--seed", "makes the run repeatable")
    group.add_argument("--backend", choices=("numpy", "cupy"), help="cupy runs on a GPU")
    add_number(group, "--workers", "threads (default: one a core, up to 8)")


def add_output(parser: argparse.ArgumentParser, formats: Sequence[str], plot: bool) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format", choices=formats, help="by default the extension of --output, or else table"
    )
    group.add_argument("-o", "--output", metavar="FILE", help="write here, once all has gone well")
    if plot:
        group.add_argument("--plot", metavar="FILE", help="save a figure: .png, .svg or .pdf")
    parser.set_defaults(formats=formats, plot=None)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    add_columns(group, "--categorical", "columns of codes without an order")
    group.add_argument(
        "--missing",
        nargs="+",
        action="extend",
        default=[],
        metavar="TEXT",
        help="further spellings of a missing value, such as -999",
    )
    group.add_argument("--separator", type=_separator, metavar="CHAR", help="such as ';' or tab")
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="'.' or ','")
    group.add_argument("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    group.add_argument(
        "--latest-year", type=int, metavar="YEAR", help="for years of two digits, such as 2025"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as cp1251")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the table starts with names",
    )
    add_number(group, "--skip-rows", "rows above the table")
    group.add_argument("--rows", help="the rows of data, such as 2-31 or 2-9,11-")
    group.add_argument("--sheet", help="a workbook's sheet, by name or counted from 1")


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
