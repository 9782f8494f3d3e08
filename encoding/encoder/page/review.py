"""A reviewer's batch. This is the only place where disclosed values are opened."""

from pathlib import Path

from ..disclosure.batch import Batch, Decisions, Verdict, open_batch
from ..disclosure.view import show
from ..documents import to_plain
from ..files import read_small
from .session import Download, Json, Session


class Feature:
    _batch: Batch

    def __init__(self, session: Session) -> None:
        self._recipient = session.feature("recipient")

    def open(self, path: str, earlier: str | None) -> Json:
        keys, verdicts = self._recipient.keys, {}
        batch, values = open_batch(Path(path), keys)
        if earlier:
            decisions = Decisions.from_bytes(read_small(Path(earlier)))
            decisions.check(batch.number, keys.card)
            verdicts = decisions.verdicts
        self._batch = batch
        return {"number": batch.number, "pairs": to_plain(show(batch, values, verdicts))}

    def write_decisions(self, verdicts: list[tuple[int, str]]) -> None:
        given = {case: Verdict(verdict) for case, verdict in verdicts}
        Download().write(Decisions.signed(self._batch, given, self._recipient.keys).to_bytes())
