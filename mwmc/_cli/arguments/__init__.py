"""The commands and their options."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from ..wording import one_line
from .graphs import add_check, add_discover, add_select
from .independence import add_test
from .screen import add_screen
from .shared import add_output, add_reading, add_running

MISUSED = 2
EXAMPLES = """\
examples:
  mwmc test example:auto_mpg acceleration mpg --given weight
  mwmc screen example:auto_mpg --target mpg --categorical origin
  mwmc discover example:sachs --output edges.csv
  mwmc check example:auto_mpg 'cylinders -> weight -> mpg <- modelyear'
  mwmc select example:auto_mpg --target mpg"""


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
    exports = "dot", "dagitty", "bnlearn"
    for name, summary, add_own, formats in (
        ("test", "test whether two columns are independent", add_test, ()),
        ("screen", "test every pair of columns, or every column against a target", add_screen, ()),
        ("discover", "find the directly related columns, and which way", add_discover, exports),
        ("check", "test the independences that a causal graph implies", add_check, ()),
        ("select", "choose the columns that tell about a target", add_select, ()),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        command.add_argument(
            "file",
            metavar="FILE",
            help="a CSV, Excel, Parquet, Arrow, Stata, SPSS, SAS or RDS file; - for standard "
            "input; or example:NAME, for auto_mpg, light_tunnel, nhefs, sachs, sachs_pooled or "
            "us_economy",
        )
        add_own(command)
        add_running(command)
        add_output(command, ("table", "csv", "json", *formats), name not in ("check", "select"))
        add_reading(command)
    return parser.parse_args(argv)
