"""The arguments of the commands on graphs."""

import argparse

from .shared import add_alpha, add_choice_of_columns, add_number


def add_discover(parser: argparse.ArgumentParser) -> None:
    add_choice_of_columns(parser)
    add_alpha(parser, "an edge goes once a test's p-value is above this")
    add_number(parser, "--max-depth", "the most columns to condition on")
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
    add_number(parser, "--n-resamples", "permutations a test (default 999, more for a small alpha)")
