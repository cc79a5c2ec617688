"""The parts that variables play in a call. Each is named after its argument."""

from typing import Literal, TypeAlias

Role: TypeAlias = Literal["x", "y", "given", "strata", "cluster", "u", "v", "target", "data"]

# The two variables that a test is about, and those of a covariance.
XY: tuple[Role, Role] = ("x", "y")
UV: tuple[Role, Role] = ("u", "v")
