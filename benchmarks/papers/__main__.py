"""Reproduce the papers' experiments and print their tables as Markdown."""

import argparse

from . import figure1, growth, table1, table2, vila_riba

EXPERIMENTS = {
    "table1": ("Ren et al., Table 1", table1.main),
    "figure1": ("Ren et al., Figure 1", figure1.main),
    "table2": ("Ren et al., Table 2", table2.main),
    "efficiency": ("Ren et al., efficiency", growth.efficiency),
    "consistency": ("Ren et al., consistency", growth.consistency),
    "sensitivity": ("Ren et al., sensitivity", growth.sensitivity),
    "vila-riba": ("Vilà and Riba", vila_riba.main),
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(EXPERIMENTS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="few samples: shows only that it runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(EXPERIMENTS):
        parser.error(f"there is no experiment {unknown.pop()!r}")
    for name in arguments.names or EXPERIMENTS:
        title, run = EXPERIMENTS[name]
        print(f"## {title}\n", flush=True)
        run(quick=arguments.quick)


if __name__ == "__main__":
    main()
