"""The JSON files of clkhash and anonlink-client, as a table. A record's id is its place in the file, from 0."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import EncoderError
from .source import Row, Source

HEADER = ["record_id", "clk", "blocks"]
_START = re.compile(r'\s*\{\s*"(clks|clknblocks|encodings|blocks)"\s*:')
_DAMAGED = 'This file of CLKs is cut off or damaged. It must hold {"clks": [...]} or {"clknblocks": [...]}.'


def holds_clks(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(256)
    return bool(_START.match(start.decode(json.detect_encoding(start), "ignore")))


@contextmanager
def open_clks(path: Path) -> Iterator[Source]:
    try:
        records = records_in(json.loads(path.read_bytes()))
    except (ValueError, RecursionError):
        raise EncoderError(_DAMAGED) from None

    def rows() -> Iterator[Row]:
        yield 0, HEADER
        for place, (clk, *blocks) in enumerate(records):
            yield place + 1, [str(place), clk, json.dumps([*map(str, blocks)]) if blocks else ""]

    yield Source(rows(), lambda line: line / max(len(records), 1))


def records_in(document: Any) -> list[list[Any]]:
    """Each record's CLK in base64, followed by its block ids."""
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
