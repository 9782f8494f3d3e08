"""What a blocking is: a function that says which rows to compare, as a series of passes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..filters import Filters, Ints


@dataclass(frozen=True)
class Goal:
    threshold: float  # the lowest Dice score that is wanted
    aim: float  # the lowest that matters much, for which a blocking that loses pairs is tuned


@dataclass(frozen=True)
class Pass:
    """Compare the left row `rows[i]` with the right rows `order[lows[i]:highs[i]]`.

    A left row occurs once at most, so threads never share one. Neighbours with the same range are compared fastest.
    """

    rows: Ints
    lows: Ints
    highs: Ints
    order: Ints
    share: float  # of the whole search, for its progress
    may_recur: bool  # whether another pass may hold one of these pairs


Blocking = Callable[[Filters, Filters, Goal], Iterator[Pass]]
"""Takes the left filters and the right ones."""
