"""Filters as Python's whole numbers, and the search written as plainly as it can be."""

import numpy as np

from linkage.engine.similarity.filters import Filters


def filters(numbers, bits=64, keys=None):
    size = (bits + 7) // 8
    data = b"".join(number.to_bytes(size, "little") for number in numbers)
    return Filters.of(np.frombuffer(data, np.uint8).reshape(-1, size), keys)


def score(a, b, measure="dice"):
    common = (a & b).bit_count()
    return common and (
        2 * common / (a.bit_count() + b.bit_count()) if measure == "dice" else common / (a | b).bit_count()
    )


def plain_search(left, right, threshold, k=None, measure="dice"):
    found = []
    for row, a in enumerate(left):
        ranked = sorted((-score(a, b, measure), other) for other, b in enumerate(right))
        found += [(row, other, -negated) for negated, other in ranked[:k] if -negated >= threshold]
    return sorted(found)


def listed(pieces):
    """Without merging, so that a pair given twice shows."""
    return sorted(
        pair for p in pieces for pair in zip(p.left.tolist(), p.right.tolist(), p.scores.tolist(), strict=True)
    )


def relatives(random, bits, *sizes):
    """Files of filters that descend from a few, so that ties, copies, empty filters and high scores all occur."""

    def sparse(halvings):
        number = (1 << bits) - 1
        for _ in range(halvings):
            number &= random.getrandbits(bits)
        return number

    roots = [0, *(sparse(random.randrange(4)) for _ in range(5))]
    return [[random.choice(roots) ^ sparse(random.choice([2, 3, 5, 12])) for _ in range(size)] for size in sizes]
