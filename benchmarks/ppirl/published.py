"""The paper's procedure: all records in one pool, a fixed threshold, and clusters that may hold any of them."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.merging import merge
from linkage.engine.clustering import components, refine
from linkage.engine.ppirl import Blocks, likeness, similarity

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Graph:
    """Records are numbered in the order in which they arrive, and `first` is a pair's earlier one."""

    first: Ints
    second: Ints
    similarities: NDArray[np.float64]

    @classmethod
    def of(cls, rows: NDArray[np.void]) -> "Graph":
        found = Blocks(rows).meet(rows, np.arange(len(rows)))
        kept = [(left[left < right], right[left < right], fields[left < right]) for left, right, fields in found]
        first, second, fields = map(np.concatenate, zip(*kept, strict=True))
        return cls(first, second, similarity(fields))

    def completed(self, rows: NDArray[np.void], threshold: float) -> "Graph":
        """Every pair of records that could come to share a cluster, so that each mean is a true one."""
        close = self.similarities >= threshold
        labels = components(len(rows), self.first[close], self.second[close])
        order = np.argsort(labels, kind="stable")
        later = np.searchsorted(labels[order], labels[order], "right") - np.arange(len(rows)) - 1
        places = np.repeat(np.arange(len(rows)), later)
        steps = np.arange(len(places)) - np.repeat(np.cumsum(later) - later, later) + 1
        first, second = order[places], order[places + steps]
        return Graph(first, second, similarity(likeness(rows[first], rows[second])))

    def among(self, size: int) -> "Graph":
        kept = self.second < size
        return Graph(self.first[kept], self.second[kept], self.similarities[kept])

    def evidence(self, threshold: float) -> NDArray[np.float64]:
        return self.similarities - threshold + 1e-9  # a pair on the threshold is linked


def batch(graph: Graph, size: int, threshold: float) -> Ints:
    return merge(size, graph.first, graph.second, graph.evidence(threshold))


def naive(graph: Graph, clusters: Ints, size: int, threshold: float) -> Ints:
    """Each new record joins the cluster that it is most like on average, or the oldest such. Nothing is revised."""
    labels, new = [*clusters.tolist(), *range(len(clusters), size)], graph.second >= len(clusters)
    earlier = defaultdict(list)
    for first, second, value in zip(
        *(each[new].tolist() for each in (graph.first, graph.second, graph.evidence(threshold))), strict=True
    ):
        earlier[second].append((first, value))
    for record in sorted(earlier):
        by_cluster = defaultdict(list)
        for other, value in earlier[record]:
            by_cluster[labels[other]].append(value)
        mean, label = max((round(sum(values) / len(values), 10), -label) for label, values in by_cluster.items())
        if mean > 0:
            labels[record] = -label
    return np.array(labels)


def correlation(graph: Graph, clusters: Ints, size: int, threshold: float) -> Ints:
    """New records start alone. Then the clusters that they reach are rearranged while the penalty falls."""
    labels = components(size, graph.first, graph.second)
    near = np.isin(labels[graph.first], labels[len(clusters) :])
    start = np.append(clusters, np.arange(len(clusters), size))
    return refine(
        start, graph.first[near], graph.second[near], graph.evidence(threshold)[near], np.zeros(size, np.uint64)
    )
