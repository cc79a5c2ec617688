import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def frame():
    """a -> c <- b and c -> d, where a linear test sees neither b's effect nor c's."""
    a, b, *noise = np.random.default_rng(0).normal(size=(4, 500))
    c = a + 1.5 * np.abs(b) - 1.2 + 0.5 * noise[0]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": np.abs(c) + 0.5 * noise[1]})
