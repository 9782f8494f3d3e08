"""Reading a file when nobody is there to say whether a person may have several records in it."""

from dataclasses import replace
from pathlib import Path

from encoding.encoder.extract import Extract
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import Progress
from encoding.encoder.repeats import find_persons, seems_to_repeat

from .inputs import about, losses, read_extract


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
