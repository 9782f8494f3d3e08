import numpy as np
import pandas as pd

BOUNDS = {"y": (-5, 5), "x": (-1, 1)}


def linked(rows=10_000, seed=0, rate=0.75):
    """y = 2x + noise, with some outcomes passed round a cycle."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, rows)
    y = 2 * x + random.normal(size=rows)
    wrong = random.permutation(rows)[: random.binomial(rows, 1 - rate)]
    y[wrong] = y[np.roll(wrong, 1)]
    return pd.DataFrame({"y": y, "x": x})
