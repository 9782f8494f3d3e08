from itertools import combinations

import numpy as np
import pytest

from benchmarks.ppirl import published
from benchmarks.ppirl.__main__ import as_published, pooled
from linkage.synthetic.patients import write_patients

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


def test_the_published_procedure_is_scored_on_the_pooled_records(tmp_path):
    files, table = write_patients(tmp_path, records=900, noise=0)
    lines, _ = as_published(*pooled(files, table.read_text("utf-8"), 700), [700, 800, 900])
    assert [float(line[4]) > 0.8 for line in lines] == [True] * 3
