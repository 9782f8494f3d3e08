import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkage.regression import BudgetError, Ledger, Links, PrivateOLS, RegressionError
from linkage.regression.noise import Noise, epsilon_of, rho_of
from linkage.regression.private import METHODS, gradient_sensitivity, sum_sensitivity
from tests.linkage.regression.simulated import BOUNDS, linked
from tests.live import ROOT


@pytest.fixture
def ledger(tmp_path):
    return Ledger.create(tmp_path / "ledger", "falls", epsilon=20, delta=1e-6)


def model(table, bounds=BOUNDS):
    return PrivateOLS(table.y, table.drop(columns="y"), Links(0.75), bounds=bounds)


@settings(max_examples=300)
@given(st.integers(0, 10**9), st.integers(1, 3), st.sampled_from([3, 8, 40]))
def test_no_person_moves_the_sums_or_the_gradient_past_the_sensitivity(seed, covariates, rows):
    random = np.random.default_rng(seed)
    rows += covariates
    links = Links(random.choice([0, 0.5, 1], rows) if seed % 2 else random.random(), random.integers(2, size=rows))
    values = [[1.0], [-1.0, 1], [-9, -1, 0.3, 1, np.nan]][seed % 3]
    x, y = random.choice(values, (rows, covariates)), random.choice(values, rows)
    other_x, other_y = x.copy(), y.copy()
    other_x[0], other_y[random.integers(2)] = random.choice([-1, 1, 7], covariates), random.choice([-1, 1, np.nan])
    bounds = dict.fromkeys(["y", "x1", "x2", "x3"], (-1, 1))
    moved = np.subtract(*(PrivateOLS(*data, links, bounds=bounds)._products for data in [(y, x), (other_y, other_x)]))
    spill, coefficients = links.of_rows(np.ones(rows, bool)).spill, random.normal(size=covariates + 1)
    assert np.linalg.norm(np.triu(moved)) <= sum_sensitivity(covariates, spill)
    assert np.linalg.norm(moved[:-1] @ [*coefficients, -1]) <= gradient_sensitivity(coefficients, spill)


def test_the_noise_is_at_least_what_the_exact_gaussian_analysis_needs():
    noise = Noise(rho_of(1, 8.5e-5))
    assert 3.2261 < noise.scale < 3.6
    assert noise.add(np.zeros(2000), 10).std() == pytest.approx(10 * noise.scale, rel=0.1)
    assert epsilon_of(rho_of(1, 8.5e-5), 8.5e-5) == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_private_slopes_scatter_round_the_truth_as_their_errors_say(ledger, method):
    table = linked(40_000)
    table.loc[::10, "y"], table.loc[5::10, "x"] = np.nan, np.nan
    fits = [model(table).fit(ledger, 0.5, method) for _ in range(40)]
    slopes, errors = np.array([(fit.params["x"], fit.bse["x"]) for fit in fits]).T
    assert slopes.mean() == pytest.approx(2, abs=0.1)
    assert 0.45 < slopes.std() / errors.mean() < 1.7


def test_a_wild_value_counts_as_its_bound_and_is_not_reported(ledger):
    table = linked()
    table.loc[0, "y"] = 1e12
    fit = model(table).fit(ledger, 5)
    assert fit.params["x"] == pytest.approx(2, abs=0.25)
    assert fit.nobs == len(table)


def test_a_budget_too_small_for_any_answer_is_refused_before_it_is_spent(ledger):
    with pytest.raises(BudgetError, match="Nothing was spent"):
        model(linked(200)).fit(ledger, 0.1)
    assert ledger.queries == []


def test_collinear_columns_are_found_only_through_the_noise_and_paid_for(ledger):
    table = linked().assign(copy=lambda table: table.x)
    with pytest.raises(RegressionError, match="nearly collinear"):
        model(table, BOUNDS | {"copy": (-1, 1)}).fit(ledger, 1)
    assert ledger.spent == pytest.approx(1)


@pytest.mark.parametrize("bounds", [{"y": (0, 1)}, BOUNDS | {"x": (1, 1)}, BOUNDS | {"x": (0, np.inf)}])
def test_bounds_are_never_taken_from_the_data(bounds):
    with pytest.raises(RegressionError, match="Declare the bounds of x"):
        model(linked(50), bounds)


def test_the_ledger_refuses_to_overspend_and_cannot_be_raised(tmp_path):
    path = tmp_path / "ledger"
    Ledger.create(path, "falls", epsilon=1.5, delta=1e-6).spend(1.2, "first")
    again = Ledger.create(path, "falls", epsilon=9, delta=1e-6)
    with pytest.raises(BudgetError, match=r"One of epsilon (0\.\d+) would still fit") as refusal:
        again.spend(1.2, "second")
    again.spend(float(str(refusal.value).split()[-4]), "third")
    assert [query.description for query in again.queries] == ["first", "third"]
    assert 1.49 < again.spent <= 1.5
    with pytest.raises(BudgetError, match="another data set"):
        Ledger.create(path, "burns", epsilon=1, delta=1e-6)


def test_a_missing_or_foreign_ledger_is_never_started_afresh(tmp_path):
    (tmp_path / "notes").write_text("These are notes, not a ledger. " * 9)
    for name in ("absent", "notes"):
        with pytest.raises(BudgetError, match="Cannot use the ledger"):
            Ledger(tmp_path / name)
    assert not (tmp_path / "absent").exists()


def test_two_processes_cannot_both_spend_the_same_budget(tmp_path):
    ledger = Ledger.create(tmp_path / "ledger", "falls", epsilon=1, delta=1e-6)
    script = (
        "import sys; from linkage.regression import Ledger; ledger = Ledger(sys.argv[1]); print(flush=True); input()\n"
        "while True: ledger.spend(0.1, 'query'); print(flush=True)"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    spenders = [subprocess.Popen([sys.executable, "-c", script, ledger.path], cwd=ROOT, **pipes) for _ in range(2)]
    for each in spenders:
        each.stdout.readline()
    for each in spenders:
        each.stdin.write(b"\n")
        each.stdin.flush()
    answers = [each.communicate() for each in spenders]
    assert all(b"would overspend" in error for _, error in answers)
    assert sum(len(out) for out, _ in answers) == len(ledger.queries) == rho_of(1, 1e-6) // rho_of(0.1, 1e-6)
