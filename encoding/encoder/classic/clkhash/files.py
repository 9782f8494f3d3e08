"""What `anonlink hash` does: from a data file, a linkage schema and a secret to a file of CLKs."""

from binascii import b2a_base64
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ...container import Sink
from ...errors import EncoderError
from ...extract import read_columns
from ...mapping import Mapping
from ...progress import Progress, silent
from ...reading.clks import holds_clks
from ...reading.source import Row
from ...reading.table import open_source
from ...records import Column
from .hashing import canonical_columns, hash_columns
from .spec import Spec

Header = Literal["check", "skip", "none"]


def _read(
    spec: Spec, data: Path, mapping: Mapping, header: Header, progress: Progress
) -> tuple[NDArray[np.int32], dict[int, Column]]:
    """Cells count by their place and exactly as written, since cleaning would change the bits."""
    if holds_clks(data):
        raise EncoderError("This file holds CLKs already. Give the data file.")
    with open_source(data, mapping, verbatim=True) as source:
        if header != "none":
            first = next((cells for _, cells in source.rows if cells), None)
            if first and header == "check":
                _check_header(spec, first)
        places = {f"{at + 1}: {name}": at for at, name in enumerate(spec.names) if spec.features[at]}
        lines, columns = read_columns(
            _whole(source.rows, len(spec.names)),
            places,
            None,
            lambda line: progress("Reading", int(100 * source.share_read(line)), 100),
        )
    if not len(lines):
        raise EncoderError("The data file has no records.")
    return lines, {at: columns[name] for name, at in places.items()}


def _whole(rows: Iterator[Row], width: int) -> Iterator[Row]:
    for row in rows:
        if len(row[1]) == width:
            yield row
        elif "".join(row[1]).strip():
            raise EncoderError(
                f"Line {row[0]:,} has {len(row[1])} values, and the linkage schema has {width} features."
            )


def _check_header(spec: Spec, cells: list[str]) -> None:
    """What stands there is not repeated: in a file without a header, it is a person."""
    if len(cells) != len(spec.names):
        raise EncoderError(f"The header has {len(cells)} names, and the linkage schema has {len(spec.names)} features.")
    for place, (cell, name) in enumerate(zip(cells, spec.names, strict=True), 1):
        if cell.casefold() != name.casefold():
            raise EncoderError(f'Column {place} of the header should be "{name}": columns go in the schema\'s order.')


def write_clks(
    spec: Spec,
    secret: str,
    data: Path,
    sink: Sink,
    *,
    mapping: Mapping | None = None,
    header: Header = "check",
    validate: bool = True,
    progress: Progress = silent,
) -> int:
    """Streams the file, byte for byte as anonlink-client writes it, and returns the number of CLKs."""
    if not secret:
        raise EncoderError("The secret is empty.")
    lines, cells = _read(spec, data, mapping or Mapping(), header, progress)
    count, columns = 0, canonical_columns(spec, lines, cells, validate=validate)
    for clks in hash_columns(spec, secret.encode(errors="surrogateescape"), columns, len(lines)):
        joined, size = clks.tobytes(), clks.shape[1]
        texts = [b2a_base64(joined[at : at + size], newline=False) for at in range(0, len(joined), size)]
        sink.write((b'", "' if count else b'{"clks": ["') + b'", "'.join(texts))
        count += len(clks)
        progress("Hashing", count, len(lines))
    sink.write(b'"]}')
    return count
