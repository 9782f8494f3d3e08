"""A custodian's file in a project with a linkage schema: its CLKs, or the columns to make them from."""

import json
from base64 import b64decode
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from ...errors import EncoderError
from ...extract import Extract, open_mapped, read_columns, read_ids
from ...mapping import Mapping
from ...progress import Progress
from ...reading.clks import HEADER, holds_clks, open_clks
from ...records import Column, ColumnBuilder, Records
from ..bloom import Packed, size_of
from .hashing import canonical_columns
from .spec import Spec


@dataclass(frozen=True, kw_only=True)
class Cells(Records):
    """The hashed features' canonical texts, by their place in the linkage schema."""

    columns: dict[int, Column]


@dataclass(frozen=True, kw_only=True)
class Clks(Records):
    clks: Packed
    blocks: list[Column] = field(default_factory=list)  # each record's first block id, its second, and so on


def load_cells(spec: Spec, path: Path, mapping: Mapping, progress: Progress) -> Extract:
    """Columns are found by their names, so the file may have an id column that the linkage schema lacks."""
    if holds_clks(path):
        raise EncoderError("This project hashes data files with its own secret. Give the data file, not its CLKs.")
    names = {at: " ".join(spec.names[at].split()) for at, feature in enumerate(spec.features) if feature}
    with open_mapped(path, mapping, ()) as mapped:
        header = mapped.table.header
        if lacking := [f'"{name}"' for name in names.values() if name not in header]:
            raise EncoderError(f"The file lacks these columns of the linkage schema: {', '.join(lacking)}.")
        mapped.id_place()
        places = {name: header.index(name) for name in names.values()}
        lines, raw = read_columns(
            mapped.rows(), places, None, lambda line: progress("reading", int(100 * mapped.table.share_read(line)), 100)
        )
    columns = canonical_columns(spec, lines, {at: raw[name] for at, name in names.items()})
    records = Cells(read_ids(path, mapping), lines, {}, columns=columns)
    return Extract(records, mapped.mapping, (), [], mapped.notes(), header)


def load_clks(spec: Spec, block_keys: int, path: Path, mapping: Mapping) -> Extract:
    if not holds_clks(path):
        raise EncoderError(
            'This project takes files of CLKs, which begin {"clks". Make one with `hash`, or with clkhash.'
        )
    size, packed, ids, has_blocks = size_of(spec.bits), bytearray(), ColumnBuilder(), False
    blocks = [ColumnBuilder() for _ in range(block_keys)]
    with open_clks(path) as source:
        for _, (place, text, listed) in islice(source.rows, 1, None):
            packed += _decoded(text, place, spec.bits)
            ids.extend([place])
            has_blocks |= bool(listed)
            own = [f"={each}" for each in dict.fromkeys(json.loads(listed))] if listed and blocks else []  # never ""
            if len(own) > block_keys:
                raise EncoderError(f"Record {place} has {len(own)} block ids, and the project allows {block_keys}.")
            for at, column in enumerate(blocks):
                column.extend(own[at : at + 1] or [""])
    if not packed:
        raise EncoderError("The file holds no CLKs.")
    if block_keys and not has_blocks:
        raise EncoderError("This project searches by block ids, and the file has none. `add-blocks` puts them in.")
    clks = np.frombuffer(packed, np.uint8).reshape(-1, size)
    lines = np.arange(1, len(clks) + 1, dtype=np.int32)
    records = Clks(ids.finish().values[1:], lines, {}, clks=clks, blocks=[column.finish() for column in blocks])
    notes = ["A record's id is its place in this file, from 0. Keep the file: you need it to read your results."]
    notes += ["The project does not use block ids, so the file's are left out."] * (has_blocks and not block_keys)
    return Extract(records, mapping, (), [], notes, HEADER)


def _decoded(text: str, place: str, bits: int) -> bytes:
    try:
        clk = b64decode(text.strip(), validate=True)
    except ValueError:
        raise EncoderError(f"Record {place} of this file is not a CLK in base64.") from None
    if len(clk) != size_of(bits) or clk[-1] & (1 << -bits % 8) - 1:
        raise EncoderError(f"Record {place} is not a CLK of {bits:,} bits. Was it made with another linkage schema?")
    return clk
