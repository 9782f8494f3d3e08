"""A custodian's file in a project with a linkage schema: its CLKs, or the columns to make them from."""

import json
from base64 import b64decode
from itertools import islice
from pathlib import Path

import numpy as np

from ...errors import EncoderError
from ...extract import Extract, open_mapped, read_columns, read_ids
from ...mapping import Mapping
from ...progress import Progress
from ...reading.clks import HEADER, holds_clks, open_clks
from ...records import Column, ColumnBuilder, Records, batches
from ..bloom import Packed, size_of
from .hashing import canonical_columns
from .spec import Spec

CLK = "clk"  # in `Records.written`, before the block ids. Cells are there under their features' places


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
    records = Records(read_ids(path, mapping), lines, {}, written={str(at): each for at, each in columns.items()})
    return Extract(records, mapped.mapping, (), [], mapped.notes(), header)


def load_clks(spec: Spec, block_keys: int, path: Path, mapping: Mapping) -> Extract:
    if not holds_clks(path):
        raise EncoderError(
            'This project takes files of CLKs, which begin {"clks". Make one with `hash`, or with clkhash.'
        )
    builders, has_blocks = [ColumnBuilder() for _ in range(2 + block_keys)], False
    with open_clks(path) as source:
        for batch in batches(islice(source.rows, 1, None)):
            has_blocks |= any(cells[2] for _, cells in batch)
            rows = [_checked(spec.bits, block_keys, *cells) for _, cells in batch]
            for builder, cells in zip(builders, zip(*rows, strict=True), strict=True):
                builder.extend(cells)
    ids, clks, *blocks = (builder.finish() for builder in builders)
    if not len(ids):
        raise EncoderError("The file holds no CLKs.")
    if block_keys and not has_blocks:
        raise EncoderError("This project searches by block ids, and the file has none. `add-blocks` puts them in.")
    written = {CLK: clks} | {f"block {at}": column for at, column in enumerate(blocks)}
    records = Records(ids.values[1:], np.arange(1, len(ids) + 1, dtype=np.int32), {}, written=written)
    notes = ["A record's id is its place in this file, from 0. Keep the file: you need it to read your results."]
    notes += ["The project does not use block ids, so the file's are left out."] * (has_blocks and not block_keys)
    return Extract(records, mapping, (), [], notes, HEADER)


def unpacked(clks: Column) -> Packed:
    distinct = np.frombuffer(b"".join(map(b64decode, clks.values)), np.uint8).reshape(len(clks.values) - 1, -1)
    return distinct[clks.codes - 1]


def decoded_clk(text: str, bits: int, place: int | str) -> bytes:
    try:
        clk = b64decode(text.strip(), validate=True)
    except ValueError:
        raise EncoderError(f"Record {place} of this file is not a CLK in base64.") from None
    if len(clk) != size_of(bits) or clk[-1] & (1 << -bits % 8) - 1:
        raise EncoderError(f"Record {place} is not a CLK of {bits:,} bits. Was it made with another linkage schema?")
    return clk


def _checked(bits: int, block_keys: int, place: str, text: str, listed: str) -> list[str]:
    decoded_clk(text := text.strip(), bits, place)
    blocks = sorted({*map(ascii, json.loads(listed))}) if listed and block_keys else []  # quoted, so never empty
    if len(blocks) > block_keys:
        raise EncoderError(f"Record {place} has {len(blocks)} block ids, and the project allows {block_keys}.")
    return [place, text, *blocks, *[""] * (block_keys - len(blocks))]
