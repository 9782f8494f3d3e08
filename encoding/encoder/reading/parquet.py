"""Parquet files, which only the command reads."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import EncoderError
from .source import MAX_UNPACKED_BYTES, Source, cell_text, check_columns, check_records, numbered


@contextmanager
def open_parquet(path: Path) -> Iterator[Source]:
    try:
        from pyarrow import ArrowException
        from pyarrow.parquet import ParquetFile, read_metadata
    except ImportError:
        raise EncoderError(
            "Parquet files need the veilmatch-encoder command with pyarrow installed. Or export the data as CSV."
        ) from None
    lines = 1

    def read() -> Generator[list[str]]:
        nonlocal lines
        try:
            _check_size(metadata := read_metadata(path))
            lines += metadata.num_rows
            with ParquetFile(path, read_dictionary=[column.path for column in metadata.schema]) as file:
                yield file.schema_arrow.names
                for batch in file.iter_batches(batch_size=1 << 14, use_threads=False):
                    yield from map(list, zip(*map(_texts, batch.columns), strict=True))
        except (ArrowException, LookupError, OSError, OverflowError, ValueError):
            raise EncoderError("The Parquet file is damaged or cut off. Export it again.") from None

    with closing(read()) as rows:
        yield Source(numbered(rows), lambda line: line / max(lines, 1))


def _check_size(metadata: Any) -> None:
    check_records(metadata.num_rows)
    check_columns(metadata.num_columns)
    if any(metadata.row_group(at).total_byte_size > MAX_UNPACKED_BYTES for at in range(metadata.num_row_groups)):
        raise EncoderError(
            f"A row group of the Parquet file unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Export only the columns "
            "that you need, or in smaller row groups."
        )


def _texts(column: Any) -> list[str]:
    """A value that the file holds once for many rows is not copied for each, since it may be huge."""
    if not hasattr(column, "dictionary"):
        return [*map(cell_text, column.to_pylist())]
    values = [*map(cell_text, column.dictionary.to_pylist())]
    return ["" if at is None else values[at] for at in column.indices.to_pylist()]
