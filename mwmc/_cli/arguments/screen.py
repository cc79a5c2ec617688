"""The arguments of `mwmc screen`."""

import argparse

from .shared import add_alpha, add_choice_of_columns, add_columns, add_number, add_resamples


def add_screen(parser: argparse.ArgumentParser) -> None:
    add_columns(parser, "--target", "test each other column against this one")
    add_columns(parser, "--given", "confounders to allow for")
    add_columns(parser, "--strata", "groups, such as sites, within which rows are compared")
    add_columns(parser, "--cluster", "subjects or families, whose rows may depend on each other")
    add_choice_of_columns(parser)
    add_number(parser, "--top", "keep the N strongest pairs (a table shows 20 unless told)")
    parser.add_argument("--max-qvalue", type=float, metavar="Q", help="keep pairs with q up to Q")
    parser.add_argument(
        "--fdr",
        choices=("bh", "by"),
        default="bh",
        help="q-values of Benjamini and Hochberg (default), or of Benjamini and Yekutieli",
    )
    parser.add_argument(
        "--effects",
        type=_effects,
        metavar="N",
        help="give the first N pairs effect sizes, or all (default: up to 200)",
    )
    add_resamples(parser, "permutations a pair, for --strata or a discrete --given")
    add_alpha(parser, "the false discovery rate of the conclusion")


def _effects(text: str) -> int | bool:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number or all, not {text!r}")
    return text == "all" or int(text)
