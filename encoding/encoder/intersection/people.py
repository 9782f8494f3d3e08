"""A file as the exchange sees it: a row of match keys for each person, in which no key occurs twice."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..documents import canonical
from ..errors import EncoderError
from ..keyed.recipes import Recipe, match_keys
from ..records import Records, batches
from .messages import MAX_KEYS


@dataclass(frozen=True)
class People:
    rows: list[tuple[str, ...]]  # an empty key is none; in an order that does not depend on the file's
    of_record: NDArray[np.intp]

    @classmethod
    def of(cls, records: Records, recipes: Sequence[Recipe]) -> Self:
        """Records with the very same keys are one person. A key that different people share stands for neither."""
        persons = records.one_each
        if len(persons) * len(recipes) > MAX_KEYS:
            raise EncoderError(
                f"An exchange takes {MAX_KEYS:,} keys a file, and {len(persons):,} people with {len(recipes)} each have"
                " more. Propose one with a single key, or use a smaller file."
            )
        own = list(zip(*match_keys(persons, recipes).values(), strict=True))
        distinct = sorted(set(filter(any, own)))
        holders = Counter(key for row in distinct for key in row)
        rows = [tuple(key if holders[key] == 1 else "" for key in row) for row in distinct]
        if not any(map(any, rows)):
            raise EncoderError("No record in this file has every value of a match key. Check it with `profile`.")
        # Those with no key share a place, but each keeps a row, so that nobody learns how many they are.
        place = {row: at for at, row in enumerate(distinct)}
        of_person = np.array([place.get(row, len(rows)) for row in own], np.intp)
        rows += [("",) * len(recipes)] * int(np.sum(of_person == len(rows)))
        return cls(rows, of_person[records.persons.of_record] if records.persons else of_person)

    @property
    def keyless(self) -> int:
        return sum(not any(row) for row in self.rows)

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for batch in batches(self.rows):
            digest.update(canonical(batch))
        return digest.digest()
