"""A custodian's columns, sealed to an analyst."""

from pathlib import Path

from .. import dialogue
from ..mapping import Mapping
from ..recipients import confirm_recipient, is_confirmed
from ..release.columns import Choice, choice_of
from ..release.content import Draft, check_list, facts, prepare
from ..release.files import RecordList
from .session import Download, Json, Session, answer


class Feature:
    _listed: RecordList
    _mapping: Mapping
    _draft: Draft

    def __init__(self, session: Session) -> None:
        self._session = session

    def open(self, path: str) -> Json:
        listed = RecordList.read(Path(path))
        check_list(self._session.custodian.keys, listed.header)
        self._listed = listed
        return self._state()

    def confirm(self, words: str) -> Json:
        custodian = self._session.custodian
        custodian.keys = confirm_recipient(custodian.keys, self._listed.header.analyst, words)
        return self._state()

    def columns(self, data: str, mapping: Json) -> Json:
        def look(answered: Mapping) -> Choice:
            self._mapping = answered
            return choice_of(Path(data), answered, self._listed.header.fields)

        choice = dialogue.with_answers(look, Mapping.from_dict(mapping), answer)
        return {"offered": list(choice.offered.items()), "barred": list(choice.barred)}

    def look_up(self, data: str, columns: list[str], ids_are_stable: bool) -> Json:
        keys, listed, progress = self._session.custodian.keys, self._listed, self._session.progress
        self._draft = dialogue.with_answers(
            lambda answered: prepare(
                keys, listed, Path(data), columns, answered, ids_are_stable=ids_are_stable, progress=progress
            ),
            self._mapping,
            answer,
        )
        return {"facts": self._draft.facts(), "notes": self._draft.notes}

    def seal(self) -> None:
        self._draft.seal(self._session.custodian.keys, Download(), self._session.progress)

    def _state(self) -> Json:
        keys, terms = self._session.custodian.keys, self._listed.header
        return {
            "number": terms.number,
            "facts": facts(terms),
            "budget": str(terms.budget),
            "confirmed": is_confirmed(keys, terms.analyst),
            "replaced": terms.analyst.holder.id in keys.recipients,
        }
