"""A linkage's false and missed links, estimated with no truth. A link is a pair of records of one person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .linking import Linkage
from .measures import Repeated, pairs_in
from .stakes import Stakes, links_declined, links_made
from .uncertain import Count
from .unseen import unseen

# How far each estimate strays in large sets, as a share of itself.
_FALSE_ERROR, _PASSED_OVER_ERROR, _REPEATS_ERROR = 0.25, 0.4, 0.7
_SCORES_ERROR = 1.0  # one score a pair cannot tell a garbled match from a look-alike


@dataclass(frozen=True)
class Errors:
    links: int
    links_across: int  # those between files
    made: Stakes
    declined: Stakes
    false_across: Count
    passed_over: Count  # true pairs that were compared, and not linked
    never_compared: Count
    false_within: Count  # these two are the encoders', in files with repeats
    missed_within: Count

    @classmethod
    def of(cls, linkage: Linkage, files: Sequence[Repeated]) -> Self:
        records = np.concatenate([file.records for file in files])
        made, declined = links_made(linkage, records), links_declined(linkage, records)
        is_salted = linkage.candidates.scores is None
        false_error, missed_error = (_FALSE_ERROR, _PASSED_OVER_ERROR) if is_salted else (_SCORES_ERROR, _SCORES_ERROR)
        links = pairs_in(np.bincount(linkage.persons, records))
        return cls(
            links,
            links - pairs_in(records),
            made,
            declined,
            Count.of(float(made.wrong.sum()), made.variance, false_error),
            Count.of(float(declined.right.sum()), declined.variance, missed_error),
            _never_compared(linkage, made, declined),
            sum((_within(file, 1 - file.precision) for file in files), Count(0, 0)),
            sum((_within(file, file.precision * (1 / file.recall - 1)) for file in files), Count(0, 0)),
        )

    @property
    def false(self) -> Count:
        return self.false_across + self.false_within

    @property
    def missed(self) -> Count:
        return self.passed_over.along_with(self.never_compared) + self.missed_within


def _within(file: Repeated, errors_a_link: float) -> Count:
    links = pairs_in(file.records)
    at_once = 2 * links / max(int(file.records[file.records > 1].sum()), 1)  # one stray record spoils so many
    return Count.of(links * errors_a_link, links * errors_a_link * at_once, _REPEATS_ERROR)


def joined_unseen(linkage: Linkage) -> int:
    """The pairs of rows that were never compared, yet linked through a third."""
    return pairs_in(np.bincount(linkage.persons)) - int(linkage.linked.sum())


def _never_compared(linkage: Linkage, made: Stakes, declined: Stakes) -> Count:
    """The true pairs whose persons have no candidate between them. One that a third file joins is not lost."""
    if linkage.candidates.scores is None:
        # Strangers gather at one tag, just where the curve is read, so the pairs that were not linked count for half.
        tags, matches = np.append(made.tags, declined.tags), np.append(made.right, declined.right / 2)
        count = unseen(tags, matches, float(made.chances.sum() + declined.chances.sum() / 2))
    else:  # only the matcher knows what its search loses
        lost = max(float(linkage.learnt.get("unseen", 0)) - joined_unseen(linkage), 0)
        count = Count.of(lost, lost, _SCORES_ERROR)
    # Where nearly every row of a file has its partners, few can be missing, whatever the curve says.
    sizes = np.sort(linkage.sizes)
    most = float((sizes * np.arange(len(sizes))[::-1]).sum()) - pairs_in(np.bincount(linkage.persons))
    room = max(most * made.pairs.mean() + made.wrong.sum() - declined.right.sum(), 0) if len(made.pairs) else most
    shrink = min(room / count.expected, 1) if count.expected else 1
    return Count(count.expected * shrink, count.variance * shrink**2)
