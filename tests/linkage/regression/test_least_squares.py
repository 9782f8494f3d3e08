from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.regression import OLS, Links, RegressionError
from tests.linkage.regression.simulated import linked


def dense(probabilities, blocks):
    same = np.equal.outer(blocks, blocks) & ~np.eye(len(blocks), dtype=bool)
    q = same * ((1 - probabilities) / same.sum(axis=1).clip(1))[:, None]
    return q + np.diag(1 - q.sum(axis=1))


def test_the_worked_example_gives_its_known_slopes():
    x, z = [1, 2, 3, 4], [8, 4, 6, 2]
    assert OLS(z, x).fit().params.tolist() == pytest.approx([9, -1.6])
    assert OLS(z, x, Links(0.5)).fit().params["x1"] == pytest.approx(-4.8)


def test_over_all_single_swaps_the_correction_is_right_on_average():
    slopes = []
    for swap in map(list, combinations(range(4), 2)):
        z = np.array([2.0, 4, 6, 8])
        z[swap] = z[swap[::-1]]
        slopes.append([OLS(z, [1, 2, 3, 4], links).fit().params["x1"] for links in (None, Links(0.5))])
    assert np.mean(slopes, axis=0) == pytest.approx([2 / 3, 2])


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 15))
def test_the_fit_is_that_of_the_whole_matrix(seed, covariates, blocks):
    random = np.random.default_rng(seed)
    x, y = random.normal(1000, 50, (40, covariates)), random.normal(size=40)
    probabilities, blocks = random.uniform(0.6, 1, 40), random.integers(blocks, size=40)
    q, links = dense(probabilities, blocks), Links(probabilities, blocks)
    right = np.linalg.lstsq(np.column_stack([np.ones(40), q @ x]), y)[0]
    assert OLS(y, x, links).fit().params.to_numpy() == pytest.approx(right, rel=1e-6)
    assert links.of_rows(np.ones(40, bool)).spill == pytest.approx((q.sum(axis=0) - q.diagonal()).max())


def test_corrected_intervals_hold_the_slope_where_naive_ones_do_not():
    held = []
    for seed in range(200):
        table = linked(1000, seed)
        intervals = [OLS(table.y, table.x, links).fit().conf_int().loc["x"] for links in (None, Links(0.75))]
        held.append([low < 2 < high for low, high in intervals])
    naive, corrected = np.mean(held, axis=0)
    assert naive == 0
    assert 0.91 < corrected < 0.99


def test_a_rate_from_a_small_sample_widens_the_interval_and_a_full_count_narrows_it():
    table = linked()
    few, known, counted = (OLS(table.y, table.x, Links(0.75, checked=n)).fit().bse["x"] for n in (100, None, 10_000))
    assert few == pytest.approx((known**2 + 4 * 0.25 / 0.75 / 100) ** 0.5, rel=0.05)
    assert counted < known


def test_incomplete_rows_are_left_out_and_counted():
    table = linked(500)
    gappy = pd.concat([table, pd.DataFrame({"y": [1, np.nan, 3], "x": [np.nan, 1, np.inf]})], ignore_index=True)
    whole, fit = (OLS(each.y, each.x, Links(0.75)).fit() for each in (table, gappy))
    assert fit.params.tolist() == pytest.approx(whole.params.tolist())
    assert "Rows left out for a missing value: 3." in fit.summary()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda t: OLS(t.y, t[["x"]].assign(twice=2 * t.x, fine=t.x**2)), "collinear: x, twice. Leave"),
        (lambda t: OLS(t.y, t[["x"]].assign(const=1.0)), "const is the same in every row"),
        (lambda t: OLS(t.y, t.x, Links(1 / 50)), "no better than chance"),
        (lambda t: OLS(t.y, t.x, Links(75)), "from 0 to 1"),
        (lambda t: OLS(t.y, t.x, Links([0.5, 0.5])), "as many probabilities"),
        (lambda t: OLS(t.y, t.x, Links(0.9, [None] * 50)), "needs a block"),
        (lambda t: OLS(t.y, t.x[::-1]), "different indexes"),
        (lambda t: OLS(t.y, t.x[:9]), "50 rows, and the covariates 9"),
        (lambda t: OLS(t.y[:2], t.x[:2]), "more than 2 complete rows"),
        (lambda t: OLS(t.y, t.assign(ward="north")[["ward"]]), "ward is not a column of numbers"),
        (lambda t: OLS(t.y, t), "used once"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused_with_the_cause(model, message):
    with pytest.raises(RegressionError, match=message):
        model(linked(50)).fit()
