"""What the salted CLK shows to the server, and the attack on all of it together."""

import numpy as np
from numpy.typing import NDArray

from ...fields import Part
from ...progress import Progress
from ...salted.schema import SaltedSchema
from ..arrays import Places, components, find
from ..guesses import Attempt
from ..people import People, take
from ..uploads import upload
from .expected import expect
from .likelihood import Likelihood
from .propagation import propagate
from .sightings import Sightings, as_evidence

_EARLIER = 0.7  # of each file's people, in an upload before this one


class SaltedView:
    def __init__(self, people: People, schema: SaltedSchema, secret: bytes, progress: Progress) -> None:
        self._people, self._schema, self._secret, self._progress = people, schema, secret, progress
        self._seen, self._decoys = self._uploaded(np.ones(len(people.of_row), np.bool_))

    def _uploaded(self, held: NDArray[np.bool_]) -> tuple[Sightings, NDArray[np.uint8]]:
        files, starts = self._people.files, np.cumsum([len(file) for file in self._people.files])[:-1]
        rows, decoys, done = np.empty(np.count_nonzero(held), self._schema.row_dtype), [], 0
        for number, (file, here) in enumerate(zip(files, np.split(held, starts), strict=True)):
            if size := int(here.sum()):
                records = take(file, np.flatnonzero(here))
                rows[done : done + size], encoded = upload(records, self._schema, self._secret, number, self._progress)
                decoys.append(as_evidence(encoded.decoys["distances"], encoded.decoys["tags"]))
                done += size
        return Sightings.of(rows, self._people.of_row[held], self._schema), np.concatenate(decoys)

    def groups(self) -> dict[str, Places]:
        chains = np.bincount(components(self._people.count, self._seen.ends))
        return {"Share a tag": self._seen.groups, "Are chained by shared tags": chains[chains > 1]}

    def encodings(self, part: Part) -> Places:
        return np.arange(self._people.count)  # no two rows are ever equal

    def attempts(self) -> list[Attempt]:
        expected = expect(self._people.register, self._schema, self._progress)
        # A value that two people of a file now share was sent while only one of them was in it.
        held = np.random.default_rng(0).random(len(self._people.of_row)) < _EARLIER
        held[0] = True
        both = Sightings.joined([self._seen, self._uploaded(held)[0]])
        attempts = []
        for method, seen in [("Chains of pairs", self._seen), ("Chains of pairs, over two rounds of uploads", both)]:
            names = np.sort(self._people.names[seen.ends], axis=0).astype(np.int64)
            truth = find(expected.keys, names[0] * expected.size + names[1])
            likelihood = Likelihood(expected, seen.evidence, truth, self._decoys)
            attempts.append(Attempt(method, propagate(seen.ends, expected, likelihood, self._progress)))
        return attempts
