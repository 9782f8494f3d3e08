"""The blockings that a schema can name. To add one, write a `Blocking` in a file of its own and list it here."""

from collections.abc import Iterator

from ..filters import Filters
from .bounds import exact
from .canopy import canopy
from .keys import uploaded_keys
from .labels import by_label
from .lsh import hamming_lsh, tables_of, tune
from .multibit import multibit_trees
from .neighbourhood import sorted_neighbourhood
from .passes import Blocking, Goal, Pass

__all__ = ["BLOCKINGS", "Blocking", "Goal", "Pass", "by_size", "exact"]

ALWAYS_EXACT = 2 * 10**10  # comparisons; a few seconds' work is not worth a lost pair


def by_size(left: Filters, right: Filters, goal: Goal) -> Iterator[Pass]:
    """The exact search, unless the files are large and LSH would take under half as long."""
    comparisons = len(left) * len(right)
    if comparisons > ALWAYS_EXACT and (tuning := tune(left, right, goal)).cost < comparisons / 2:
        return tables_of(left, right, tuning)
    return exact(left, right, goal)


BLOCKINGS: dict[str, Blocking] = {
    "auto": by_size,
    "exact": exact,
    "multibit": multibit_trees,
    "lsh": hamming_lsh,
    "keys": uploaded_keys,
    "labels": by_label,
    "sorted_neighbourhood": sorted_neighbourhood,
    "canopy": canopy,
}
