"""A custodian's link rates by group."""

from pathlib import Path

from .. import dialogue
from ..bias import Report, link_rates
from ..documents import to_plain
from ..mapping import Mapping
from .session import Download, Json, Session, answer


class Feature:
    _report: Report

    def __init__(self, session: Session) -> None:
        self._session = session

    def compare(self, results: str, data: str, mapping: Json, columns: list[str], ids_are_stable: bool) -> Json:
        self._report = report = dialogue.with_answers(
            lambda answered: link_rates(
                self._session.custodian.keys,
                Path(results),
                Path(data),
                columns,
                mapping=answered,
                ids_are_stable=ids_are_stable,
                progress=self._session.progress,
            ),
            Mapping.from_dict(mapping),
            answer,
        )
        tables = [
            {"by": by, "groups": [to_plain(group) | {"cells": group.cells()} for group in groups]}
            for by, groups in report.tables
        ]
        return {"summary": report.summary(), "head": report.HEAD, "tables": tables, "columns": report.columns}

    def write(self) -> None:
        self._report.write(Download())
