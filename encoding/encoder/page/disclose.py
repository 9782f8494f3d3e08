"""A custodian's answer to a disclosure request."""

from pathlib import Path

from .. import dialogue
from ..disclosure import allowance
from ..disclosure.answer import Draft, facts, prepare
from ..disclosure.request import Request
from ..extract import load_extract
from ..files import read_small
from ..mapping import Mapping
from ..recipients import confirm_recipient, is_confirmed
from .session import Download, Json, Session, answer


class Feature:
    _request: Request
    _draft: Draft
    _sealed: bytes

    def __init__(self, session: Session) -> None:
        self._session = session

    def open(self, path: str) -> Json:
        request = Request.from_bytes(read_small(Path(path)))
        allowance.check_request(self._session.custodian.keys, request)
        self._request = request
        return self._state()

    def confirm(self, words: str) -> Json:
        custodian = self._session.custodian
        custodian.keys = confirm_recipient(custodian.keys, self._request.reviewer, words)
        return self._state()

    def approve(self) -> Json:
        custodian = self._session.custodian
        custodian.keys = allowance.approve(custodian.keys, self._request.terms)
        return self._state()

    def look_up(self, data: str, mapping: Json, ids_are_stable: bool) -> Json:
        request, progress, path = self._request, self._session.progress, Path(data)
        extract = dialogue.with_answers(
            lambda answered: load_extract(path, request.schema.fields, answered, progress, request.schema.stand_ins),
            Mapping.from_dict(mapping),
            answer,
        )
        keys = self._session.custodian.keys
        self._draft = prepare(keys, request, path, extract.records, ids_are_stable=ids_are_stable, progress=progress)
        return {"table": self._draft.table(), "notes": self._draft.notes()}

    def seal(self, left_out: list[str]) -> Json:
        """Writes the key file, so that the answer is counted before it can be saved."""
        custodian = self._session.custodian
        custodian.keys, self._sealed = self._draft.without(left_out).seal(custodian.keys)
        self._session.write_key()
        return self._state()

    def write_answer(self) -> None:
        Download().write(self._sealed)

    def _state(self) -> Json:
        keys, request = self._session.custodian.keys, self._request
        return {
            "number": request.number,
            "facts": facts(keys, request),
            "confirmed": is_confirmed(keys, request.reviewer),
            "replaced": request.reviewer.holder.id in keys.recipients,
            "approved": allowance.is_approved(keys, request.terms),
            "terms": allowance.terms_facts(keys, request.terms),
        }
