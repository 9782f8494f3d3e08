"""Excel and OpenDocument workbooks."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import EncoderError
from ..mapping.headers import count_known
from ..questions import Question
from .source import MAX_UNPACKED_BYTES, Source, cell_text, numbered

_DAMAGE = (CalamineError, BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error)


@contextmanager
def open_workbook(path: Path, name: str | None) -> Iterator[Source]:
    with _damage_refused():
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            sheet = _choose_sheet(book, name)

    def rows() -> Iterator[list[str]]:
        with _damage_refused():
            for cells in sheet.iter_rows() if sheet.height else ():
                yield [*map(cell_text, cells)]

    yield Source(numbered(rows()), lambda line: line / (sheet.total_height + 1))


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # The library is written in Rust, and the class of its panics cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise EncoderError(
            "The file cannot be opened as a workbook. It may be damaged, protected by a password, a ZIP archive, or "
            "spread over more than 100,000,000 cells. Save the table alone, without a password, or as CSV."
        ) from None


def _check_size(path: Path) -> None:
    if is_zipfile(path):
        with ZipFile(path) as archive:
            claimed = sum(member.file_size for member in archive.infolist())
            if any(size > MAX_UNPACKED_BYTES for size in chain([claimed], accumulate(_unpacked(archive)))):
                raise EncoderError(f"The workbook unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.")


def _unpacked(archive: ZipFile) -> Iterator[int]:
    """The sizes of its pieces. The workbook's reader unpacks each member to its end, whatever size it claims."""
    for member in archive.infolist():
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile
        member.file_size = 2 * MAX_UNPACKED_BYTES
        with archive.open(member) as file:
            yield from map(len, iter(partial(file.read, 1 << 20), b""))


def _choose_sheet(book: CalamineWorkbook, name: str | None) -> CalamineSheet:
    """The named sheet, or else the only one that lists people."""
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if name in book.sheet_names:
        return load(name)
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if name is not None:
        raise Question(
            "sheet", f'The workbook has no sheet "{name}". Which one holds the people?', {n: n for n in names}
        )
    sheets = [sheet for sheet in map(load, names) if sheet.height]
    sheets = list(filter(_has_known_headers, sheets)) or sheets
    if not sheets:
        raise EncoderError("The workbook is empty.")
    if len(sheets) > 1:
        raise Question("sheet", "Which sheet holds the people?", {sheet.name: sheet.name for sheet in sheets})
    return sheets[0]


def _has_known_headers(sheet: CalamineSheet) -> bool:
    return any(count_known(map(cell_text, row)) > 1 for row in sheet.to_python(nrows=20))
