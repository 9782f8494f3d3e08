"""One run's inputs, and its steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from encoding.encoder.holding import Holding
from encoding.encoder.tables import Location
from encoding.encoder.upload_file import open_upload

from ..engine import LinkageError
from ..engine.linking import LIKELY
from ..engine.matchers import SaltedMatcher, matcher_of
from ..engine.pairs import Candidates
from .bundle import Bundle, named, write_bundle
from .carrying import Carried, fresh_rows, increments_since
from .deciding import Settlement
from .outcome import Decision, Outcome, Roster, headers_of
from .scoring import score_affected, score_all
from .search import IndexedSearch, Search, Stored

MOST_FRESH = 0.1  # of all rows; with more, comparing everything in steps is quicker than looking each one up
_FEW_FRESH = 10_000


class Job:
    """Takes each custodian's whole upload and later increments, and the last run's outcome. It reads only headers.

    With `full`, every pair is compared and decided afresh, and the last run gives only the person ids.
    """

    def __init__(
        self, files: Sequence[Sequence[Stored]], previous: Location | None = None, *, full: bool = False
    ) -> None:
        holdings = [Holding([open_upload(stored.upload) for stored in chain]) for chain in files]
        headers = [holding.header for holding in holdings]
        if len(headers) < 2 and not any(header.repeats for header in headers):
            raise LinkageError("A run needs the uploads of at least two custodians, or one that has repeats.")
        if len({(header.schema.hash, header.key_check) for header in headers}) > 1:
            raise LinkageError("The uploads were made with different schemas or secrets. All must encode again.")
        matcher = matcher_of(headers[0].schema)
        self._search = (
            IndexedSearch(matcher, holdings, files) if isinstance(matcher, SaltedMatcher) else Search(matcher, holdings)
        )
        self._previous, self._full = Bundle(previous) if previous else None, full
        earlier = headers_of(self._previous) if self._previous else []
        self._increments = [increments_since(holding, earlier) for holding in holdings]
        fresh = sum(upload.header.persons for uploads in self._increments for upload in uploads or ())
        self.incremental = (
            not full
            and [header.custodian for header in earlier] == [header.custodian for header in headers]
            and None not in self._increments
            and fresh <= max(MOST_FRESH * sum(map(len, holdings)), _FEW_FRESH)
        )

    @property
    def blocks(self) -> int:
        return 0 if self.incremental else self._search.blocks

    @property
    def shards(self) -> int:
        return 0 if self.incremental else self._search.shards

    def block(self, part: int, out: Location) -> None:
        """Finds the pairs of entries in one range of tags."""
        write_bundle(out, [("sightings", self._search.block(part))])

    def compare(self, part: int, blocks: Sequence[Location], out: Location) -> None:
        """Compares one share of the pairs. Takes the files of all the blocks, in order."""
        pairs = self._search.compare(part, [Bundle(path)["sightings"] for path in blocks])
        write_bundle(out, named("candidates", pairs.columns))

    def decide(
        self,
        shards: Sequence[Location],
        out: Location,
        *,
        id_key: bytes,
        run: int = 1,
        decisions: Sequence[Decision] = (),
        doubtful: float = LIKELY,
    ) -> None:
        """Classifies and clusters the pairs, and writes the outcome. Where decisions conflict, the earlier holds."""
        if not 0 < doubtful < 1:
            raise LinkageError("The probability above which a doubtful pair is linked must lie between 0 and 1.")
        search, holdings = self._search, self._search.holdings
        previous = Outcome(self._previous) if self._previous else None
        names = np.concatenate([holding.pseudonyms for holding in holdings])
        roster = Roster([holding.header for holding in holdings], names, [holding.repeats for holding in holdings])
        fresh = np.concatenate([*map(fresh_rows, holdings, self._increments)])
        (decided, decisions), carried = roster.decided(decisions), None
        same_rule = previous is not None and previous.doubtful == doubtful
        if previous and self.incremental:
            carried = Carried(previous, [uploads or () for uploads in self._increments], fresh)
            scored = score_affected(search, roster, carried, decided)
            scored = scored if same_rule else replace(scored, affected=None)
        else:
            pairs = search.gather([Candidates(**Bundle(path).group("candidates")) for path in shards])
            scored = score_all(search, roster, pairs, decided)
        inertia = same_rule and not self._full
        settlement = Settlement(
            roster, search.matcher.fields, scored, decided, doubtful, fresh, previous, carried, inertia
        )
        settlement.write(out, decisions, id_key, run)
