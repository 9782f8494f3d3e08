"""A custodian's answer to a request. The command and the page both go through here.

draft = prepare(keys, request, data, records)    # show it
keys, sealed = draft.seal(keys)                  # keep `keys` first, and only then let `sealed` go
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np

from ..errors import EncoderError
from ..fields import Field
from ..keyfile import Keys
from ..progress import Progress, silent
from ..pseudonyms import pseudonyms, sortable
from ..records import Records
from ..sealed_file import sealing
from ..translation import check_same_ids
from .allowance import charge, listed, spent
from .request import Request, pad


@dataclass(frozen=True)
class Found:
    record_id: str  # for the custodian's eyes; it is not sent
    values: dict[Field, str]


@dataclass(frozen=True)
class Draft:
    """What would be sent. The site cannot tell a record that is gone or left out from any other."""

    request: Request
    found: dict[bytes, Found]  # by pseudonym

    def without(self, record_ids: Collection[str]) -> Self:
        if not set(record_ids) <= {found.record_id for found in self.found.values()}:
            raise EncoderError("A record id to leave out is not one that this request asks about. Check it for a slip.")
        return replace(
            self, found={name: each for name, each in self.found.items() if each.record_id not in record_ids}
        )

    def table(self) -> list[list[str]]:
        """With a header."""
        fields = self.request.fields
        rows = ([each.record_id, *(each.values.get(field, "") for field in fields)] for each in self.found.values())
        return [["Record id (not sent)", *(field.label for field in fields)], *rows]

    def notes(self) -> list[str]:
        gone = len(self.request.records) - len(self.found)
        return [f"Records that are fakes or no longer in this file, and go as blanks: {gone:,}."] if gone else []

    def seal(self, keys: Keys) -> tuple[Keys, bytes]:
        request, file = self.request, BytesIO()
        content = pad(
            found.values[field] if (found := self.found.get(asked.pseudonym)) else ""
            for asked in request.records
            for field in asked.fields
        )
        with sealing(file, keys, request.reviewer, request.subject) as sink:
            keys = charge(keys, request, content)
            sink.write(content)
        return keys, file.getvalue()


def prepare(
    keys: Keys,
    request: Request,
    data: Path,
    records: Records,
    *,
    ids_are_stable: bool = False,
    progress: Progress = silent,
) -> Draft:
    """The cleaned values, as they were compared. In a file with repeats they are the person's, not one record's."""
    if not ids_are_stable:
        check_same_ids(keys, data, records.ids, request.extract_check)
    asked = {each.pseudonym: each.fields for each in request.records}
    names = pseudonyms(keys.pseudonym_key, records.ids, progress)
    found = {}
    for row in np.flatnonzero(np.isin(sortable(names), np.array(list(asked), "S16"))).tolist():
        name, person = names[row].tobytes(), int(records.persons.of_record[row]) if records.persons else row
        found[name] = Found(records.ids[row], {field: _value(records.one_each, person, field) for field in asked[name]})
    if not found:
        raise EncoderError(
            "None of the records asked for is in this data file. Check that it is the right file, with the same id "
            "column. If they have all been removed, decline the request on the site."
        )
    return Draft(request, found)


def facts(keys: Keys, request: Request) -> dict[str, str]:
    return {
        "Batch": str(request.number),
        "Reviewer": request.reviewer.holder.name,
        "Records": f"{len(request.records):,}",
        "Values": f"{request.cost:,}",
        "Fields": listed(request.fields),
        "Budget used so far": f"{spent(keys, request):,} of {request.terms.budget:,} values",
    }


def _value(records: Records, row: int, field: Field) -> str:
    parts = [records.parts[part][row] if part in records.parts else "" for part in field.parts]
    if field == Field.BIRTH_DATE and any(parts):
        return "-".join(part or "?" * width for part, width in zip(parts, (4, 2, 2), strict=True))
    return " ".join(filter(None, parts))
