"""A rehearsal's files: the parties' data, their mappings and the truth."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.cleaning.text import Flaw
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import Extract, load_extract
from encoding.encoder.files import read_small
from encoding.encoder.json_text import parse_json
from encoding.encoder.mapping import Mapping
from encoding.encoder.mapping.headers import header_words
from encoding.encoder.progress import Progress
from encoding.encoder.questions import Question
from encoding.encoder.reading import open_table
from encoding.encoder.records import Records

_UNASKED = {
    "encoding": "The file is not Unicode, and was read as",
    "age_year": "No column says when the ages were true, so they were taken as those of",
}
_TRUTH_COLUMNS = ("party", "record_id", "entity_id")


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Names the file in any error, as several are in play."""
    try:
        yield
    except EncoderError as error:
        raise EncoderError(f"{path.name}: {error}") from None


def parties_of(files: Sequence[Path], repeats: Collection[str]) -> list[str]:
    parties = [path.stem for path in files]
    if unknown := set(repeats) - set(parties):
        raise EncoderError(f'--repeats names "{min(unknown)}", but the files are named: {", ".join(parties)}.')
    if len(parties) < 2 and not repeats:
        raise EncoderError("Give at least two files, one for each party, or name the one file in --repeats.")
    if len(set(parties)) < len(parties):
        raise EncoderError("Each party is named after its file, so no two files may have the same name.")
    return parties


def read_option(given: str) -> tuple[str, str]:
    """From NAME=VALUE, or NAME=@FILE."""
    name, _, value = given.partition("=")
    if not value.startswith("@"):
        return name, value
    data = read_small(Path(value[1:]))
    try:
        return name, data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise EncoderError(f"{value[1:]} is not Unicode text of at most 1 MB. Save it as UTF-8.") from None


def read_mappings(path: Path | None, parties: Sequence[str]) -> list[Mapping]:
    """The file holds one mapping for all the parties, or an object with a mapping under some of their names."""
    if path is None:
        return [Mapping()] * len(parties)
    with about(path):
        try:
            data = parse_json(read_small(path))
        except ValueError:
            raise EncoderError("A mapping must be a JSON file.") from None
        if isinstance(data, dict) and data.keys() <= set(parties):
            return [Mapping.from_dict(data[party]) if party in data else Mapping() for party in parties]
        return [Mapping.from_dict(data)] * len(parties)


def read_extract(path: Path, mapping: Mapping, progress: Progress) -> Extract:
    """Nobody is there to answer, so two questions get their likeliest answers, with a note."""
    try:
        return load_extract(path, None, mapping, progress)
    except Question as question:
        key = question.key
        if key not in _UNASKED or getattr(mapping, key):
            raise
        answer = "windows-1252" if key == "encoding" else next(iter(question.choices))
    extract = read_extract(path, mapping.answered(key, answer), progress)
    extract.notes.append(f'{_UNASKED[key]} {answer}. If that is wrong, set "{key}" in --map.')
    return extract


def losses(extract: Extract) -> list[str]:
    """What a custodian would see in the mapping and the profile, which a rehearsal does not show."""
    notes = [
        f'Column "{found.column}" has {len(found.rows):,} bad values. Expected: {found.target.expected}.'
        for found in extract.findings
        if found.flaw == Flaw.INVALID and len(found.rows) * 10 > len(extract.records)
    ]
    used = {extract.mapping.id_column, *extract.mapping.columns}
    if unused := [f'"{name}"' for name in extract.header if name not in used]:
        notes.append(f"Not used: {', '.join(unused)}. To use a column, name it in --map.")
    return notes


def read_truth(path: Path, parties: dict[str, Records]) -> NDArray[np.int64]:
    """Each record's true person, numbered from 0. Rows about other records are passed over."""
    entities: dict[str, dict[str, int]] = {party: {} for party in parties}
    numbers: dict[str, int] = {}
    with about(path), open_table(path, Mapping()) as table:
        header = ["_".join(header_words(name)) for name in table.header]
        if not set(header).issuperset(_TRUTH_COLUMNS):
            raise EncoderError(f"A truth file needs the columns {', '.join(_TRUTH_COLUMNS)}.")
        places = [header.index(name) for name in _TRUTH_COLUMNS]
        for _, cells in table:
            party, record_id, entity = (cells[place].strip() for place in places)
            if party in entities and entity:
                entities[party][record_id] = numbers.setdefault(entity, len(numbers))
        truth = []
        for party, records in parties.items():
            truth.append(np.fromiter((entities[party].get(record_id, -1) for record_id in records.ids), np.int64))
            if len(unknown := records.lines[truth[-1] < 0]):
                raise EncoderError(
                    f'It has no person for {len(unknown):,} records of "{party}", the first on line {unknown[0]}.'
                )
    return np.concatenate(truth)
