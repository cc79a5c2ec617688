"""From the arguments, through one call of the library, to a report.

Each command has a module of its name with a function `report`, which is imported only if it is run.
"""

from argparse import Namespace
from importlib import import_module

from ..._inputs.options import real_number
from ..destinations import check_destinations, deliver


def run(arguments: Namespace) -> None:
    real_number("alpha", arguments.alpha, 0, 1)
    check_destinations(arguments)
    deliver(import_module(f".{arguments.command}", __name__).report(arguments), arguments)
