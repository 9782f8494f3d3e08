"""The JSON files of clkhash and anonlink-client, as a table. A record's id is its place in the file, from 0."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..errors import EncoderError
from .source import Row, Source

HEADER = ["record_id", "clk", "blocks"]
MOST_BYTES = 400 * 10**6  # the JSON is read whole
MOST_VALUES = 30_000_000  # each takes some 60 bytes of memory, however few it has in the file
_START = re.compile(r'\s*\{\s*"(clks|clknblocks|encodings|blocks)"\s*:')
_DAMAGED = 'This file of CLKs is cut off or damaged. It must hold {"clks": [...]} or {"clknblocks": [...]}.'


def holds_clks(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(256)
    return bool(_START.match(start.decode(json.detect_encoding(start), "ignore")))


@contextmanager
def open_clks(path: Path) -> Iterator[Source]:
    with path.open("rb") as file:
        records = read_records(file)

    def rows() -> Iterator[Row]:
        yield 0, HEADER
        for place, (clk, *blocks) in enumerate(records):
            yield place + 1, [str(place), clk, json.dumps([*map(str, blocks)]) if blocks else ""]

    yield Source(rows(), lambda line: line / max(len(records), 1))


def read_records(clks: IO[bytes], blocks: IO[bytes] | None = None) -> list[list[Any]]:
    """Each record's CLK in base64, followed by its block ids. `blocks` is the file that `anonlink block` writes."""
    if blocks is None:
        return _records_in(_document(clks))
    match _document(clks), _document(blocks):
        case {"clks": list(texts)}, {"blocks": dict(ids), "meta": {"source": {"clk_count": count}}}:
            if count != [len(texts)]:
                raise EncoderError("The blocks were made for a file with another number of records.")
            return _records_in({"encodings": texts, "blocks": ids})
    raise EncoderError("Give the file that `hash` wrote, and then the one that `anonlink block` wrote.")


def _document(file: IO[bytes]) -> Any:
    if file.seek(0, 2) > MOST_BYTES:
        raise EncoderError(f"This file of CLKs is larger than the limit of {MOST_BYTES // 10**6} MB.")
    file.seek(0)
    if sum(piece.count(mark) for piece in iter(partial(file.read, 1 << 20), b"") for mark in b",:[{") > MOST_VALUES:
        raise EncoderError(f"This file holds over {MOST_VALUES:,} CLKs, block ids and lists, which is the limit.")
    file.seek(0)
    try:
        return json.load(file)
    except (ValueError, RecursionError):
        raise EncoderError(_DAMAGED) from None


def _records_in(document: Any) -> list[list[Any]]:
    match document:
        case {"clknblocks": [*records]}:
            pass
        case {"encodings": [*clks], "blocks": dict(blocks)} if all(type(ids) is list for ids in blocks.values()):
            records = [[clk, *blocks.get(str(place), ())] for place, clk in enumerate(clks)]
        case {"clks": [*clks]} | {"encodings": [*clks]}:
            records = [[clk] for clk in clks]
        case _:
            raise EncoderError(_DAMAGED)
    for place, record in enumerate(records):
        if not (type(record) is list and record and type(record[0]) is str and {*map(type, record)} <= {str, int}):
            raise EncoderError(f"Record {place:,} of this file is not a CLK in base64, with or without block ids.")
    return records
