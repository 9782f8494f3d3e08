"""What the engine needs to know of an encoding: how to find and compare pairs, and how to weigh the evidence."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.salted.schema import SaltedSchema
from encoding.encoder.schema import Schema

from . import blocking, classify
from .pairs import Candidates, Classified, Decided, Evidence

MATCHERS = {  # by encoding; each takes the schema, and is imported on first use
    "salted": "matchers:SaltedMatcher",
    "classic": "similarity.matcher:FilterMatcher",
    "clkhash": "similarity.matcher:FilterMatcher",
    "ppirl": "ppirl:PpirlMatcher",
    "match_keys": "keyed:KeyMatcher",
    "phonetic": "keyed:KeyMatcher",
    "embedding": "similarity.matcher:FilterMatcher",
    "blocked": "similarity.matcher:FilterMatcher",
}

Files = Sequence[NDArray[np.void]]
"""Each file's rows, which may lack their pseudonyms."""


class Matcher(Protocol):
    @property
    def fields(self) -> Sequence[str]:
        """The names of the columns of distances."""

    def shard_count(self, files: Files) -> int: ...

    def compare(self, files: Files, shard: int, shards: int, among: Files = ()) -> Candidates:
        """One share of the pairs across the files. Where those are only some rows, `among` has the whole files."""

    def decoys(self, files: Files, uploaded: Evidence) -> Evidence:
        """Pairs that are known not to match. Takes those that the custodians sent."""

    def classify(
        self, candidates: Candidates, decoys: Evidence, sizes: Sequence[int], decided: Decided
    ) -> Classified: ...

    def reclassify(
        self, candidates: Candidates, sizes: Sequence[int], learnt: Mapping[str, NDArray[Any]], decided: Decided
    ) -> NDArray[np.float64]:
        """Scores whole connected components, in the run's own numbers, with what `classify` learnt."""


class SaltedMatcher:
    """The pipeline finds its pairs through an index of each upload's tags, and needs only `measure` for that."""

    def __init__(self, schema: SaltedSchema) -> None:
        self.fields, self.measure, self.slots = schema.layout.names, schema.layout.distances, schema.entries

    def shard_count(self, files: Files) -> int:
        return 1

    def compare(self, files: Files, shard: int, shards: int, among: Files = ()) -> Candidates:
        return blocking.compare_shard(files, self.measure, shard, shards)

    def decoys(self, files: Files, uploaded: Evidence) -> Evidence:
        return uploaded

    def classify(self, candidates: Candidates, decoys: Evidence, sizes: Sequence[int], decided: Decided) -> Classified:
        return classify.classify(candidates, decoys, sizes, self.fields, decided)

    def reclassify(
        self, candidates: Candidates, sizes: Sequence[int], learnt: Mapping[str, NDArray[Any]], decided: Decided
    ) -> NDArray[np.float64]:
        return classify.reclassify(candidates, sizes, self.fields, learnt, decided)


def matcher_of(schema: Schema) -> Matcher:
    matcher: Matcher = resolve_name(f"{__package__}.{MATCHERS[schema.encoding]}")(schema)
    return matcher


def uploaded_decoys(tables: Sequence[NDArray[np.void]]) -> Evidence:
    """An encoding's table of decoys has some of the columns of Evidence."""
    table = np.concatenate(tables)
    columns: dict[str, Any] = {"tags": np.ones(len(table), np.uint8), "distances": np.empty((len(table), 0), np.int8)}
    return Evidence(**columns | {name: np.ascontiguousarray(table[name]) for name in table.dtype.names or ()})
