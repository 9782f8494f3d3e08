import numpy as np
import pytest

from encoding.encoder.salted.filters import FILTERS
from linkage.engine import LinkageError, model
from linkage.engine.patterns import GAP, TAG_EDGES
from linkage.engine.priors import WEIGHTS, weight_table

FIELDS = ["given_name", "surname", "birthday", "road", "phone"]
CENSUS = model.Census(matches=500, unmatched=250_000)


def random_patterns(count):
    random = np.random.default_rng(0)
    steps = [random.choice([0, 0, 1, 4, 8, GAP], (count, len(FIELDS))), random.integers(len(TAG_EDGES), size=count)]
    return np.column_stack(steps).astype(np.uint8)


def test_every_filter_has_prior_weights_that_fall_with_distance():
    assert WEIGHTS.keys() == {each.name for each in FILTERS}
    assert (np.diff(weight_table([*WEIGHTS])) <= 0).all()


@pytest.mark.parametrize("usual_gaps", [np.full(len(FIELDS), 0.1), None], ids=["decoys", "decisions"])
def test_the_slopes_are_those_of_the_log_ratio(usual_gaps):
    fitted, random = model.Model(FIELDS, [1000, 1000]), np.random.default_rng(1)
    data = model._Data(random_patterns(50), np.ones(50), np.ones(50), np.ones(50), usual_gaps)
    at, direction = random.normal(size=(2, len(fitted._root)))
    slopes = fitted._state(at, CENSUS).slopes(data)[1]
    jacobian = np.concatenate([slopes[name].reshape(50, -1) for name in fitted._blocks], axis=1)
    after, before = (fitted._state(at + step * direction, CENSUS).log_ratio(data)[0] for step in (1e-6, -1e-6))
    assert jacobian @ fitted._root @ direction == pytest.approx((after - before) / 2e-6, abs=1e-5)


def test_a_gap_counts_for_less_than_agreement_and_more_than_disagreement():
    patterns = np.array([[0, 0, 0, 0, step, 3] for step in (0, GAP, GAP - 1)], np.uint8)
    agrees, gap, differs = model.Model(FIELDS, [1000, 1000]).scorer(CENSUS).log_odds(patterns)
    assert agrees > gap > differs


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_failed_estimate_is_reported_and_not_passed_off_as_no_matches():
    with pytest.raises(LinkageError, match="could not be estimated"):
        model.Model(FIELDS, [1000, 1000]).fit(random_patterns(5), np.full(5, np.nan), np.ones(5), CENSUS)
