"""The commands and their options."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from .wording import one_line

MISUSED = 2
EXAMPLES = """\
examples:
  mwmc test example:auto_mpg acceleration mpg --given weight
  mwmc screen example:auto_mpg --target mpg --categorical origin
  mwmc discover example:sachs --output edges.csv"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(MISUSED, f"mwmc: error: {one_line(message)}; see {self.prog} --help\n")


class Version(argparse.Action):
    """As argparse's own, but the package's metadata is read only on request."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("mwmc", version("mwmc"))
        parser.exit()


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(
        prog="mwmc",
        description="Are these variables dependent, where, and still so given others?",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary, add_own, formats in (
        ("test", "test whether two columns are independent", _test, ()),
        ("screen", "test every pair of columns, or every column against a target", _screen, ()),
        ("discover", "find which columns are directly related, and which way", _discover, ("dot",)),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        command.add_argument(
            "file",
            metavar="FILE",
            help="a CSV, Excel, Parquet, Arrow, Stata, SPSS, SAS or RDS file; - for standard "
            "input; or example:auto_mpg, example:sachs or example:sachs_pooled",
        )
        add_own(command)
        _running(command)
        _output(command, ("table", "csv", "json", *formats))
        _reading(command)
    return parser.parse_args(argv)


def _columns(parser: argparse._ActionsContainer, option: str, meaning: str) -> None:
    parser.add_argument(option, nargs="+", action="extend", default=[], metavar="COL", help=meaning)


def _number(parser: argparse._ActionsContainer, option: str, meaning: str) -> None:
    parser.add_argument(option, type=int, metavar="N", help=meaning)


def _alpha(parser: Parser, meaning: str) -> None:
    parser.add_argument("--alpha", type=float, default=0.05, help=f"{meaning} (default 0.05)")


def _resamples(parser: Parser, meaning: str) -> None:
    meaning += " (default 999)"
    parser.add_argument("--n-resamples", type=int, default=999, metavar="N", help=meaning)


def _test(parser: Parser) -> None:
    parser.add_argument("x", metavar="X", help="a column, or several joined by commas")
    parser.add_argument("y", metavar="Y", help="likewise")
    _columns(parser, "--given", "confounders to allow for")
    _columns(parser, "--strata", "groups, such as sites, within which rows are compared")
    parser.add_argument("--serial", action="store_true", help="the rows are a time series")
    _number(parser, "--max-lag", "with --serial, look this many rows back and ahead")
    _resamples(parser, "permutations")
    _alpha(parser, "the level of the conclusion and of the regions")


def _choice_of_columns(parser: Parser) -> None:
    _columns(parser, "--columns", "use only these columns")
    _columns(parser, "--exclude", "leave these columns out")


def _screen(parser: Parser) -> None:
    _columns(parser, "--target", "test each other column against this one")
    _columns(parser, "--given", "confounders to allow for")
    _choice_of_columns(parser)
    _number(parser, "--top", "keep the N strongest pairs (a table shows 20 unless told)")
    parser.add_argument("--max-qvalue", type=float, metavar="Q", help="keep pairs with q up to Q")
    parser.add_argument(
        "--fdr",
        choices=("bh", "by"),
        default="bh",
        help="q-values of Benjamini and Hochberg (default), or of Benjamini and Yekutieli",
    )
    _resamples(parser, "permutations a pair, if --given is discrete")
    _alpha(parser, "the false discovery rate of the conclusion")


def _discover(parser: Parser) -> None:
    _choice_of_columns(parser)
    _alpha(parser, "an edge goes once a test's p-value is above this")
    _number(parser, "--max-depth", "the most columns to condition on")
    for option, meaning in (("--require", "must"), ("--forbid", "must not")):
        parser.add_argument(
            option,
            nargs=2,
            action="append",
            default=[],
            metavar=("CAUSE", "EFFECT"),
            help=f"an edge that the graph {meaning} have; may be repeated",
        )
    parser.add_argument(
        "--tier",
        nargs="+",
        action="append",
        default=[],
        metavar="COL",
        help="columns of one time; repeat it from the earliest to the latest",
    )
    _number(parser, "--n-resamples", "permutations a test (default 999, more for a small alpha)")


def _running(parser: Parser) -> None:
    group = parser.add_argument_group("running")
    _number(group, "--seed", "makes the run repeatable")
    group.add_argument("--backend", choices=("numpy", "cupy"), help="cupy runs on a GPU")
    _number(group, "--workers", "threads (default: one a core, up to 8)")


def _output(parser: Parser, formats: Sequence[str]) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format", choices=formats, help="by default the extension of --output, or else table"
    )
    group.add_argument("-o", "--output", metavar="FILE", help="write here, once all has gone well")
    group.add_argument("--plot", metavar="FILE", help="save a figure: .png, .svg or .pdf")
    parser.set_defaults(formats=formats)


def _reading(parser: Parser) -> None:
    group = parser.add_argument_group("reading the file")
    _columns(group, "--categorical", "columns of codes without an order")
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
    _number(group, "--skip-rows", "rows above the table")
    group.add_argument("--rows", help="the rows of data, such as 2-31 or 2-9,11-")
    group.add_argument("--sheet", help="a workbook's sheet, by name or counted from 1")


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
