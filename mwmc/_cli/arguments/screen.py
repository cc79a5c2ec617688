"""The arguments of `mwmc screen`."""

import argparse

from .shared import add_alpha, add_choice_of_columns, add_columns, add_number, add_resamples


def add_screen(parser: argparse.ArgumentParser) -> None:
    add_columns(parser, "--target", "test each other column against this one")
    add_columns(parser, "--given", "confounders to allow for")
    add_choice_of_columns(parser)
    add_number(parser, "--top", "keep the N strongest pairs (a table shows 20 unless told)")
    parser.add_argument("--max-qvalue", type=float, metavar="Q", help="keep pairs with q up to Q")
    parser.add_argument(
        "--fdr",
        choices=("bh", "by"),
        default="bh",
        help="q-values of Benjamini and Hochberg (default), or of Benjamini and Yekutieli",
    )
    add_resamples(parser, "permutations a pair, if --given is discrete")
    add_alpha(parser, "the false discovery rate of the conclusion")
