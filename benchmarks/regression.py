"""Bias, spread, coverage and speed of the regression estimators, on simulated links of which a quarter are wrong."""

import resource
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks.tables import heading, row
from linkage.regression import OLS, Ledger, Links, PrivateOLS

SLOPE, RATE, BLOCK, DELTA = 2, 0.75, 100, 8.5e-5
BOUNDS = {"y": (-5, 5), "x1": (-1, 1)}


def linked(rows, random, covariates=1, exact=True):
    """In each block the wrong rows pass their outcomes round a cycle: exactly a quarter, or each row by chance."""
    x = random.uniform(-1, 1, (rows, covariates))
    y = SLOPE * x[:, 0] + random.normal(size=rows)
    for start in range(0, rows, BLOCK):
        count = round(BLOCK * (1 - RATE)) if exact else random.binomial(BLOCK, 1 - RATE)
        wrong = start + random.permutation(BLOCK)[:count]
        y[wrong] = y[np.roll(wrong, 1)]
    return y, x, np.arange(rows) // BLOCK


def trials(count, rows, epsilon, folder, everything):
    random, fits = np.random.default_rng(rows), {}
    for trial in range(count):
        y, x, blocks = linked(rows, random)
        links = Links(RATE, blocks)
        ledger = Ledger.create(folder / f"{rows}-{epsilon}-{trial}", "simulated", epsilon=50, delta=DELTA)
        private = PrivateOLS(y, x, links, bounds=BOUNDS)
        made = {}
        if everything:
            made["naive"] = OLS(y, x).fit()
            made["corrected"] = OLS(y, x, links).fit()
            made["corrected, with the rate known to be exact"] = OLS(y, x, Links(RATE, blocks, checked=rows)).fit()
            made["corrected, each link wrong by chance"] = OLS(*linked(rows, random, exact=False)[:2], links).fit()
        made |= {f"private, {name}": private.fit(ledger, epsilon, name) for name in ("statistics", "descent")}
        for name, fit in made.items():
            fits.setdefault(name, []).append((fit.params["x1"], *fit.conf_int().loc["x1"]))
    for name, found in fits.items():
        slopes, low, high = np.array(found).T
        covered = np.mean((low <= SLOPE) & (high >= SLOPE))
        spent = f"{epsilon:g}" if name.startswith("private") else ""
        row(name, f"{rows:,}", spent, f"{slopes.mean() / SLOPE:.3f}", f"{slopes.std():.3f}", f"{covered:.1%}")


def timings(folder):
    y, x, blocks = linked(1_000_000, np.random.default_rng(0), covariates=20)
    links, bounds = Links(RATE, blocks), BOUNDS | {f"x{number}": (-1, 1) for number in range(1, 21)}
    ledger = Ledger.create(folder / "timing", "simulated", epsilon=50, delta=DELTA)
    for name, fit in {
        "corrected": lambda: OLS(y, x, links).fit(),
        "private, statistics": lambda: PrivateOLS(y, x, links, bounds=bounds).fit(ledger, 1, "statistics"),
        "private, descent": lambda: PrivateOLS(y, x, links, bounds=bounds).fit(ledger, 1, "descent"),
    }.items():
        start = perf_counter()
        fit()
        row(name, f"{perf_counter() - start:.1f}", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f}")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    count = parser.parse_args().trials
    with TemporaryDirectory() as name:
        folder = Path(name)
        heading("Estimator", "Rows", "Epsilon", "Mean ÷ truth", "Spread", "95% intervals hold")
        for rows, epsilon, everything in [(10_000, 1, True), (10_000, 4, False), (40_000, 1, False)]:
            trials(count, rows, epsilon, folder, everything)
        heading("1,000,000 rows, 20 columns", "Seconds", "Peak GB so far")
        timings(folder)


if __name__ == "__main__":
    main()
