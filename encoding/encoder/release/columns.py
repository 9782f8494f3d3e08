"""Which of a data file's columns may go to an analyst."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..extract import open_mapped
from ..fields import Field
from ..mapping import Mapping
from ..mapping.model import Target

_COARSE = (Target.SEX, Target.AGE, Target.AGE_DATE, Target.BIRTH_YEAR, Target.TEXT)


@dataclass(frozen=True)
class Choice:
    barred: dict[str, str]  # by column, what it is
    offered: dict[str, str]  # by column, a warning or nothing


def choice_of(data: Path, mapping: Mapping, fields: Sequence[Field]) -> Choice:
    """A saved mapping holds only what was encoded, so the other columns are looked over afresh."""
    with open_mapped(data, mapping, None if mapping.columns else fields) as encoded:
        header = encoded.table.header
        barred = {name: f"mapped as an identifier: {held.label}" for name, held in encoded.mapping.columns.items()}
        barred[header[encoded.id_place()]] = "the record id"
    with open_mapped(data, replace(mapping, columns={})) as afresh:
        found = {name: held for name, held in afresh.mapping.columns.items() if held not in _COARSE}
    barred = {
        name: f"an identifier: {held.label}" for name, held in found.items() if name not in afresh.guessed
    } | barred
    warnings = {name: f"Its values look like an identifier: {held.label}." for name, held in found.items()}
    return Choice(barred, {name: warnings.get(name, "") for name in header if name not in barred})
