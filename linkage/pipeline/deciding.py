"""A run's last step: score the pairs, group the rows that they affect into persons, and give those their ids."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.pseudonyms import NAME
from encoding.encoder.results import CHANGE
from encoding.encoder.tables import Location

from ..engine.clustering import components
from ..engine.linking import Linkage, conflicts, group
from ..engine.pairs import Decided
from .carrying import Carried
from .identities import NO_CHANGES, Succession, Trace, new_ids
from .outcome import Decision, Outcome, Roster, write_outcome
from .scoring import Scored

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Settlement:
    roster: Roster
    fields: Sequence[str]
    scored: Scored
    decided: Decided
    doubtful: float
    fresh: NDArray[np.bool_]  # by row: whether it came after the last run
    previous: Outcome | None
    carried: Carried | None  # in an increment
    inertia: bool

    def write(self, out: Location, decisions: Sequence[Decision], id_key: bytes, run: int) -> None:
        roster, scored, previous, size = self.roster, self.scored, self.previous, len(self.fresh)
        if self.carried and scored.affected is not None:
            rows, (persons, labels, ids) = np.flatnonzero(scored.affected), self.carried.by_row()
        else:
            rows, persons, labels, ids = np.arange(size), *(np.zeros(size, kind) for kind in (np.int64, np.int32, NAME))
        trace = Trace.of(roster, rows, previous) if previous else None
        persons[rows], connected = self._group(rows, trace)
        labels[rows] = connected + labels.max() + 1

        unnamed, changes, counts = rows[persons[rows] == rows], [np.empty(0, CHANGE)] * len(roster.sizes), NO_CHANGES
        if previous and trace:
            succession = Succession(trace, persons, self.fresh)
            ids[succession.heirs] = previous.ids[succession.givers]
            unnamed = np.setdiff1d(unnamed, succession.heirs, assume_unique=True)
        ids[unnamed] = new_ids(id_key, roster, unnamed, previous.ids if previous else None)
        ids[rows] = ids.take(persons[rows])
        if previous:
            changes, counts = succession.history(roster, ids, previous, run), succession.counts

        linkage = Linkage(
            roster.sizes,
            self.fields,
            scored.candidates,
            scored.decoys,
            scored.probabilities,
            persons,
            self.decided,
            scored.learnt,
        )
        update = {
            "incremental": bool(self.carried),
            "refitted": scored.refitted,
            "fresh_rows": int(self.fresh.sum()),
            "gone_rows": len(previous.names) - size + int(self.fresh.sum()) if previous else 0,
            "affected_rows": len(rows),
            **counts,
        }
        write_outcome(
            out,
            roster,
            linkage,
            ids=ids,
            components=labels,
            changes=changes,
            contradictions=[*compress(decisions, linkage.contradicted)],
            doubtful=self.doubtful,
            update=update,
            fit=asdict(scored.fit),
        )

    def _group(self, rows: Numbers, trace: Trace | None) -> tuple[Numbers, Numbers]:
        """These rows' persons and components. They are numbered among themselves, so the rest cost nothing."""
        pairs, probabilities, decided = self.scored.candidates, self.scored.probabilities, self.decided
        if (affected := self.scored.affected) is not None:
            places, decided = np.flatnonzero(affected.take(pairs.first)), decided.where(affected[decided.first])
            pairs, probabilities = pairs.take(places), probabilities[places]
            pairs = pairs.between(np.searchsorted(rows, pairs.first), np.searchsorted(rows, pairs.second))
            decided = Decided(np.searchsorted(rows, decided.first), np.searchsorted(rows, decided.second), decided.same)
        forbidden = conflicts(pairs, self.fields) & self.scored.fit.trusts_identifier
        sizes = np.diff(np.searchsorted(rows, self.roster.starts)).tolist()
        earlier = self._earlier(rows, trace) if trace and self.inertia else None
        persons = group(pairs, probabilities, forbidden, sizes, decided, self.doubtful, earlier)
        ends = np.append(pairs.first, decided.first), np.append(pairs.second, decided.second)
        return rows[persons], components(len(rows), *ends)

    def _earlier(self, rows: Numbers, trace: Trace) -> Numbers:
        """The persons of the last run, except where a row was corrected, or a decision that may be undone made them."""
        earlier, counts = np.full(len(rows), -1, np.int64), ~trace.decided
        if self.carried:
            counts &= ~self.fresh[trace.rows]
        earlier[np.searchsorted(rows, trace.rows[counts])] = trace.earlier[counts]
        return earlier
