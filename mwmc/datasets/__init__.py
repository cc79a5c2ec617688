"""Real example data, as Polars frames.

The Sachs and Auto MPG data come through the cmu-phil/example-causal-datasets repository, which
declares them CC0.
"""

from importlib.resources import files
from typing import TYPE_CHECKING

from .._inputs.options import flag

if TYPE_CHECKING:
    import polars as pl

__all__ = [
    "auto_mpg",
    "light_tunnel",
    "light_tunnel_network",
    "nhefs",
    "sachs",
    "sachs_network",
    "us_economy",
]


def sachs(*, pooled: bool = False) -> "pl.DataFrame":
    """Levels of 11 signalling proteins and lipids in single human T cells (Sachs et al. 2005).

    These are the 853 cells of the observational condition, which Ren et al. use, or with
    `pooled` the 7,466 cells of all nine conditions.
    """
    return _read("sachs_7466.tsv" if flag("pooled", pooled) else "sachs_853.tsv", "\t")


def sachs_network() -> "pl.DataFrame":
    """The 17 directed edges of the consensus network of Sachs et al. 2005."""
    return _read("sachs_graph_17edges.csv", ",")


def auto_mpg() -> "pl.DataFrame":
    """Fuel use and design of 392 cars (UCI Auto MPG). `origin` is a code without an order."""
    return _read("auto_mpg.tsv", "\t")


def light_tunnel() -> "pl.DataFrame":
    """3,000 readings of a physical system whose causal graph is known.

    A lamp (`red`, `green`, `blue`, drawing `current`) shines through two polarisers (`pol_k`, read
    as `angle_k`) on three sensors (`ir_k`, `vis_k`), each beside two faint LEDs (`l_k1`, `l_k2`).
    These are the first rows and the varying columns of the reference run of
    `lt_interventions_standard_v1`, from Gamella, Peters and Bühlmann, "Causal chambers as a
    real-world physical testbed for AI methodology" (arXiv:2404.11341), under CC BY 4.0.
    """
    return _read("light_tunnel.tsv", "\t")


def light_tunnel_network() -> "pl.DataFrame":
    """Its 39 directed edges, from juangamella/causal-chamber-package (MIT licence).

    `ir_k` and `vis_k` stay dependent given their parents, probably since they share a sensor.
    """
    return _read("light_tunnel_graph.csv", ",")


def nhefs() -> "pl.DataFrame":
    """1,566 smokers who were examined in 1971 and again in 1982.

    `quit` is 1 for those who had stopped by then, `weight_gain` is in kg, and `died` is 1 for a
    death by 1992. The rest is from 1971: `cigarettes` are a day's, `weight` is in kg, `education`
    runs from 1 to 5, and `little_exercise` and `inactivity` from 0 to 2. These are public data of
    the US National Center for Health Statistics (NHANES I Epidemiologic Follow-up Study), as
    prepared for Hernán and Robins, "Causal Inference: What If", from R's causaldata (MIT licence).
    """
    return _read("nhefs.tsv", "\t")


def us_economy() -> "pl.DataFrame":
    """202 quarters of the US economy, from 1959 to 2009.

    `gdp`, `consumption` and `investment` are in billions of 2005 dollars a year, and the rest in
    percent. These are public-domain series of the Federal Reserve Bank of St. Louis and the Bureau
    of Labor Statistics, as Skipper Seabold compiled them for statsmodels.
    """
    return _read("us_economy.tsv", "\t")


def _read(name: str, separator: str) -> "pl.DataFrame":
    import polars as pl

    content = files(__name__).joinpath(name).read_bytes()
    return pl.read_csv(content, separator=separator, infer_schema_length=None)
