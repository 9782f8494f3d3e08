"""Names of stored files, which behave enough like pathlib's for code that knows nothing of Django to use them.

Names live in the database. So moving and erasing files commit, or roll back, with the transaction that they are in.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import BinaryIO, Literal, NamedTuple, cast
from uuid import uuid4

from django.db import transaction
from django.db.models import Q, Value
from django.db.models.functions import Concat, Substr
from django.utils import timezone

from projects.models import Project, StoredFile
from projects.models.files import StoredFileQuerySet

from .segments import Segments, new_file
from .storage import delete_folder
from .streams import Reader, Writer

ABANDONED = timedelta(hours=6)  # a draft that has not grown for so long has lost its writer
_INCOMING = "incoming"


class Stat(NamedTuple):
    st_size: int
    written_at: datetime


@dataclass(frozen=True)
class Path:
    """A file, or a folder. Folders need not be made: one exists while there is a file below it."""

    project: Project
    parts: tuple[str, ...]

    def __truediv__(self, name: str) -> "Path":
        return Path(self.project, (*self.parts, *name.split("/")))

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def parent(self) -> "Path":
        return Path(self.project, self.parts[:-1])

    def exists(self) -> bool:
        return self._all().stored().exists()

    def stat(self) -> Stat:
        file = self._file()
        return Stat(file.size_bytes, file.written_at)

    def iterdir(self) -> Iterator["Path"]:
        names = self._all().stored().exclude(name=self._text).values_list("name", flat=True)
        return (self / name for name in sorted({name.split("/")[len(self.parts)] for name in names}))

    def open(self, mode: Literal["rb", "wb"] = "rb") -> BinaryIO:
        """Write in a `with` block, and if the file is large, outside any transaction."""
        return cast(BinaryIO, Writer(new_file(self.project, self._text)) if mode == "wb" else Reader(self._file()))

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return file.read()

    def write_bytes(self, data: bytes) -> None:
        with self.open("wb") as file:
            file.write(data)

    def append(self, data: bytes, *, at: int) -> bool:
        """Adds to a file that arrives in parts, if it ends at `at`. Of two calls that race, one does so."""
        file = self._file()
        return file.size_bytes == at and Segments(file).add(data)

    @transaction.atomic
    def replace(self, target: "Path") -> None:
        """Moves a file or a folder within its project. Whatever was at the target is erased."""
        if not self.exists():
            raise _missing()
        target.erase()
        self._all().stored().update(name=Concat(Value(target._text), Substr("name", len(self._text) + 1)))

    def erase(self) -> None:
        """Destroys the key of this file, or of every file below this folder. The sweeper then frees the space."""
        self._all().erase()

    @property
    def _text(self) -> str:
        return "/".join(self.parts)

    def _all(self) -> StoredFileQuerySet:
        below = Q(name=self._text) | Q(name__startswith=f"{self._text}/") if self.parts else Q()
        return StoredFile.objects.filter(below, project=self.project)

    def _file(self) -> StoredFile:
        if not (file := StoredFile.objects.stored().filter(project=self.project, name=self._text).first()):
            raise _missing()
        return file


def folder(project: Project) -> Path:
    return Path(project, ())


@contextmanager
def incoming(project: Project) -> Iterator[Path]:
    """A place for what is being checked or made. Whatever is not moved from it is erased, by the sweeper if need be."""
    path = folder(project) / f"{_INCOMING}/{uuid4()}"
    try:
        yield path
    finally:
        path.erase()


def sweep() -> None:
    """Removes the objects of erased files. The row goes last, so whatever fails is tried again."""
    unclaimed = Q(state=StoredFile.State.DRAFT) | Q(name__startswith=f"{_INCOMING}/")
    StoredFile.objects.filter(unclaimed, written_at__lt=timezone.now() - ABANDONED).erase()
    for file in StoredFile.objects.filter(state=StoredFile.State.ERASED):
        delete_folder(file.folder)
        file.delete()


def _missing() -> OSError:
    return FileNotFoundError(errno.ENOENT, "a stored file has been erased")
