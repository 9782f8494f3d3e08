"""Blocks from which a record may be withheld. One without a block is compared with everyone, and loses no link."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..filters import Filters
from .keys import sharing_a_key
from .passes import Goal, Pass


def by_label(left: Filters, right: Filters, goal: Goal) -> Iterator[Pass]:
    """A row has one key at most, so no pair is in two passes."""
    loose_left, loose_right = (np.setdiff1d(np.arange(len(file)), file.keys.rows) for file in (left, right))
    passes = [*sharing_a_key(left.keys, right.keys)]
    for rows, order in ((loose_left, np.arange(len(right))), (left.keys.rows, loose_right)):
        if len(rows) and len(order):
            passes.append(Pass(rows, np.zeros_like(rows), np.full_like(rows, len(order)), order, 1, may_recur=False))
    work = [int((each.highs - each.lows).sum()) for each in passes]
    return (replace(each, share=own / sum(work)) for each, own in zip(passes, work, strict=True))
