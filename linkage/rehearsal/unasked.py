"""Reading files and choosing their schema when nobody is there to ask."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from encoding.encoder.extract import Extract
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import Progress
from encoding.encoder.repeats import find_persons, seems_to_repeat
from encoding.encoder.schema import Schema, design, shared_fields

from .inputs import about, losses, read_extract, read_option


def read_unasked(path: Path, mapping: Mapping, progress: Progress) -> Extract:
    """Unless the mapping says, a file that seems to have repeats is taken to have them, with a note."""
    with about(path):
        extract = read_extract(path, replace(mapping, repeats=bool(mapping.repeats)), progress)
    extract.notes.extend(losses(extract))
    if mapping.repeats is None and seems_to_repeat(extract.records):
        extract.notes.append(
            'Many records look like repeats, and were grouped. If they are not, set "repeats" in --map.'
        )
        return replace(extract, records=replace(extract.records, persons=find_persons(extract.records, progress)))
    return extract


def design_for(extracts: Sequence[Extract], encoding: str, options: Sequence[str]) -> Schema:
    """For the fields that the files share, and the largest one's size. Each option is NAME=VALUE."""
    records = [extract.records for extract in extracts]
    fields = shared_fields(extract.fields for extract in extracts) if len(extracts) > 1 else extracts[0].fields
    chosen = dict(map(read_option, options))
    return design(encoding, fields, max(len(each.one_each) for each in records), options=chosen, records=records)
