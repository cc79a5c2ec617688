"""The arguments of `mwmc discover`, `mwmc check` and `mwmc select`."""

import argparse

from .shared import add_alpha, add_choice_of_columns, add_columns, add_number, add_resamples


def add_discover(parser: argparse.ArgumentParser) -> None:
    add_choice_of_columns(parser)
    add_alpha(parser, "an edge goes once a test's p-value is above this")
    parser.add_argument(
        "--method", choices=("order", "pc"), help="a search for the causal order (default), or PC"
    )
    add_number(parser, "--max-depth", "run the PC algorithm, given at most this many columns")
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
    add_number(parser, "--n-subsamples", "halves of the rows, for each edge's stability")
    _add_test(parser)


def add_check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "graph",
        metavar="GRAPH",
        help="as in 'a -> b -> c; a -> d'; or a file of such text, or of causes and effects",
    )
    add_columns(parser, "--unmeasured", "nodes to treat as unmeasured, as are those not in FILE")
    add_alpha(parser, "the level of the conclusion")
    _add_test(parser)


def add_select(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", required=True, metavar="COL", help="the column to tell about")
    add_columns(parser, "--given", "columns that are always allowed for")
    add_choice_of_columns(parser)
    add_number(parser, "--max-columns", "choose at most this many")
    add_alpha(parser, "about the chance of choosing any column that tells nothing")
    _add_test(parser)


def _add_test(parser: argparse.ArgumentParser) -> None:
    add_columns(parser, "--strata", "groups, such as sites, within which rows are compared")
    add_columns(parser, "--cluster", "units, such as subjects, whose rows depend on each other")
    add_resamples(parser, "permutations a test")
