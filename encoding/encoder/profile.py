"""What a custodian should know about its file before it sends anything. Lines and counts only, never values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cleaning.text import Flaw
from .extract import Extract, list_lines
from .fields import Field
from .ppirl.generalising import MOST_SUPPRESSED
from .records import Records
from .repeats import likely_repeats, seems_to_repeat
from .schema import Schema, SmallGroups

VERSION = 1

Lines = NDArray[np.int32]

_EXPLANATIONS = {
    Flaw.INVALID: "Bad values, whose impossible parts count as missing. Expected {expected}.",
    Flaw.MISTYPED: "Mistyped values, which are still used. Expected {expected}.",
    Flaw.STAND_IN: "Stand-ins, which count as missing.",
    Flaw.TOO_FREQUENT: "Values too frequent to be real, which count as missing.",
}


@dataclass(frozen=True)
class Problem:
    column: str
    kind: Flaw
    explanation: str
    lines: Lines


@dataclass(frozen=True)
class Profile:
    records: int
    filled: dict[Field, int]  # for each of the schema's fields, the records that have any of it
    problems: list[Problem]
    repeats: Lines  # records that look like an earlier record's person
    unlinkable: Lines
    notes: list[str]
    small_groups: SmallGroups

    def to_dict(self, most_lines: int | None = 100) -> dict[str, Any]:
        """The custodian's own view, as JSON data."""

        def where(lines: Lines) -> dict[str, Any]:
            return {"count": len(lines), "lines": lines[:most_lines].tolist()}

        return {
            "version": VERSION,
            "records": self.records,
            "fields": [{"name": str(f), "label": f.label, "filled": filled} for f, filled in self.filled.items()],
            "problems": [
                {"column": p.column, "kind": str(p.kind), "explanation": p.explanation, **where(p.lines)}
                for p in self.problems
            ],
            "repeats": where(self.repeats),
            "unlinkable": where(self.unlinkable),
            "notes": self.notes,
        }

    def __str__(self) -> str:
        text = [f"{self.records:,} records"]
        text += [f"  {field.label}: {filled:,} filled" for field, filled in self.filled.items()]
        listed = [(f'Column "{p.column}": {p.explanation}', p.lines) for p in self.problems]
        listed += [("Likely repeats of an earlier record.", self.repeats)]
        listed += [("Records too thin, too common or too like another to be linked.", self.unlinkable)]
        text += [f"{what} {len(lines):,} in all, on {list_lines(lines)}." for what, lines in listed if len(lines)]
        return "\n".join(text + self.notes)


def profile(extract: Extract, schema: Schema) -> Profile:
    records = extract.records
    problems = [
        Problem(f.column, f.flaw, _EXPLANATIONS[f.flaw].format(expected=f.target.expected), records.lines[f.rows])
        for f in extract.findings
    ]
    filled = {field: count_filled(records, field) for field in schema.fields}
    lacking = [
        f"No values for: {field.label}. The file can still be linked on its other fields."
        for field, count in filled.items()
        if not count
    ]
    return Profile(
        len(records),
        filled,
        problems,
        records.lines[likely_repeats(records)],
        records.lines[records.of(schema.unlinkable(records.one_each))],
        extract.notes + lacking + _about_repeats(extract) + _about_withheld(records.one_each, schema),
        schema.small_groups(records.one_each),
    )


def count_filled(records: Records, field: Field) -> int:
    columns = [records.parts[part] for part in field.parts if part in records.parts]
    return int(np.count_nonzero(np.any([column.codes != 0 for column in columns], axis=0)))


def _about_repeats(extract: Extract) -> list[str]:
    records, persons = len(extract.records), len(extract.records.one_each)
    if extract.mapping.repeats:
        return [f"A person may have several records here. The {records:,} records were found to be {persons:,} people."]
    if extract.mapping.repeats is False and seems_to_repeat(extract.records):
        return [
            "The mapping says that nobody has two records, yet many seem to. "
            'Repeats may stay unlinked unless "repeats" is "yes".'
        ]
    return []


def _about_withheld(people: Records, schema: Schema) -> list[str]:
    if (share := len(schema.withheld(people)) / len(people)) <= MOST_SUPPRESSED:
        return []
    return [
        f"At the schema's present level, {share:.0%} of the people are in groups too small to send. If the coordinator"
        " has your profile already, send it again: a higher level may then be chosen."
    ]
