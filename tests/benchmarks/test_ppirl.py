from itertools import combinations

import numpy as np
import pytest

from benchmarks.ppirl import published

ALIKE = {"ab": 0.9, "ac": 0.8, "bc": 0.7, "de": 0.9, "cd": 0.4}


def clustered(method, order, start, threshold):
    """The records arrive in this order, and the first are in clusters already."""
    pairs = [*combinations(range(5), 2)]
    similarities = [ALIKE.get("".join(sorted(order[a] + order[b])), 0.1) for a, b in pairs]
    graph = published.Graph(*np.array(pairs).T, np.array(similarities))
    labels = method(graph, np.array(start, np.int64), 5, threshold)
    return {"".join(sorted(np.array([*order])[labels == label])) for label in labels}


@pytest.mark.parametrize(
    ("order", "start", "threshold", "clusters"),
    [
        ("abdec", [0, 0, 2, 2], 0.7, {"abc", "de"}),
        ("abdec", [0, 0, 2, 2], 0.8, {"ab", "c", "de"}),
        ("abcde", [], 0.35, {"abc", "de"}),
        ("cdeab", [], 0.35, {"ab", "cde"}),
    ],
)
def test_a_naive_increment_depends_on_the_order(order, start, threshold, clusters):
    assert clustered(published.naive, order, start, threshold) == clusters


def test_a_correlation_increment_repairs_what_a_naive_one_leaves():
    assert clustered(published.correlation, "cdeab", [0, 0, 0], 0.5) == {"abc", "de"}
