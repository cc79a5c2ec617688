"""The arguments of `mwmc test`."""

import argparse

from .shared import add_alpha, add_columns, add_number, add_resamples


def add_test(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("x", metavar="X", help="a column, or several joined by commas")
    parser.add_argument("y", metavar="Y", help="likewise")
    add_columns(parser, "--given", "confounders to allow for")
    add_columns(parser, "--strata", "groups, such as sites, within which rows are compared")
    add_columns(parser, "--cluster", "subjects or families, whose rows may depend on each other")
    parser.add_argument("--serial", action="store_true", help="the rows are a time series")
    add_number(parser, "--max-lag", "with --serial, look this many rows back and ahead")
    add_resamples(parser, "permutations")
    add_alpha(parser, "the level of the conclusion and of the regions")
