"""How much of the bias from real false links the release's own probabilities remove. Prints a Markdown table."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.tables import heading, row
from encoding.encoder.fields import Field
from linkage.regression import OLS, Links
from linkage.release.joining import join
from linkage.release.rehearsal import rehearse_release
from linkage.synthetic import USUAL_FIELDS, write_set

THIN = [Field.GIVEN_NAME, Field.SURNAME, Field.SEX, Field.BIRTH_YEAR, Field.TOWN]
LOOSE = ["rarity_limit=0.3"]
LINKAGES = {
    "seven fields, all defaults": (USUAL_FIELDS, {}),
    "five fields, all defaults": (THIN, {}),
    "five fields, rarity limit 0.3": (THIN, {"options": LOOSE}),
    "five fields, rarity limit 0.3, linked above 0.1": (THIN, {"options": LOOSE, "doubtful": 0.1}),
    "seven fields, classic": (USUAL_FIELDS, {"encoding": "classic"}),
}
PASSPHRASE = "nothing here is secret"


def linked(folder, rows, seed, fields, choices):
    """The joined table, in which each file's one column is its record's true person. The linkage never sees those."""
    files = write_set(folder, rows=[rows, rows], noise=4, seed=seed, fields=fields)
    truth = pd.read_csv(folder / "truth.csv", dtype=str)
    truth["score"] = pd.factorize(truth["entity_id"])[0] / 4
    for path in files:
        scores = truth.loc[truth["party"] == path.stem, ["record_id", "score"]]
        pd.read_csv(path, dtype=str, keep_default_na=False).merge(scores).to_csv(path, index=False)
    rehearse_release(dict.fromkeys(files, ("score",)), folder, PASSPHRASE, epsilon=1, delta=1e-8, **choices)
    return join(folder / "release.links", folder.glob("*.sealed"), folder / "analyst.key", PASSPHRASE).table


def slopes(table, draws, seed):
    """The mean naive and corrected slopes, of a true slope of 1, over draws of each person's covariate and outcome."""
    first, second = ((4 * table[f"{party}.score"]).to_numpy(int) for party in "ab")
    random, links, found = np.random.default_rng(seed), Links(table["link_probability"]), []
    for _ in range(draws):
        x, noise = random.normal(size=(2, max(first.max(), second.max()) + 1))
        for y in (x + noise, x - noise):  # the pair cancels the noise's part in the means
            found.append([OLS(y[second], x[first], each).fit().params["x1"] for each in (None, links)])
    return np.mean(found, axis=0)


def measure(rows, seeds, draws, fields, choices):
    """The links, the false ones among them, our estimate of those, and the two slopes."""
    trials = []
    for seed in range(1, seeds + 1):
        with TemporaryDirectory() as folder:
            table = linked(Path(folder), rows, seed, fields, choices)
        false, estimated = (table["a.score"] != table["b.score"]).sum(), (1 - table["link_probability"]).sum()
        trials.append([len(table), false, estimated, *slopes(table, draws, seed)])
    return np.mean(trials, axis=0)


def main():
    parser = ArgumentParser(description=__doc__)
    for name, default in (("--rows", 20_000), ("--seeds", 3), ("--draws", 50)):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    heading("Linkage", "Links", "False", "Estimated", "Naive", "Corrected", "Bias removed")
    for name, linkage in LINKAGES.items():
        links, false, estimated, naive, corrected = measure(options.rows, options.seeds, options.draws, *linkage)
        removed = 1 - abs(1 - corrected) / abs(1 - naive)
        counts = (f"{count:,.0f}" for count in (links, false, estimated))
        row(name, *counts, f"{naive:.4f}", f"{corrected:.4f}", f"{removed:.0%}")


if __name__ == "__main__":
    main()
