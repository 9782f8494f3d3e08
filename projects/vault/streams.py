"""The open files that the vault hands out."""

import errno
import io
import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from operator import itemgetter
from tempfile import TemporaryFile
from types import TracebackType
from typing import IO, Any
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, transaction

from projects.models import StoredFile

from .segments import BLOCK_BYTES, SEGMENT_BYTES, Segments

_COPIED_BYTES = 1 << 19

Copies = dict[UUID, IO[bytes]]
_shared: ContextVar[Copies] = ContextVar("copies")


def local_file() -> IO[bytes]:
    """For plain bytes. It has no name, so the system frees it with its last user, even one that is killed."""
    return TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)


@contextmanager
def shared_copies() -> Iterator[None]:
    """Until the block ends, a file that is mapped again and again is decrypted only once."""
    copies: Copies = {}
    token = _shared.set(copies)
    try:
        yield
    finally:
        _shared.reset(token)
        for copy in copies.values():
            copy.close()


class Reader(io.RawIOBase):
    """Decrypts only the blocks that are read, unless it is asked for a file descriptor."""

    def __init__(self, file: StoredFile) -> None:
        self._place = 0
        self._stored: tuple[str, IO[bytes]] | None = None
        self._own: Copies = {}
        self._copies = _shared.get(self._own)
        self._block, self._block_start = memoryview(b""), 0
        self._file, self._segments = file, Segments(file)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        place = int(offset) + (0, self._place, self._file.size_bytes)[whence]
        if place < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._place = place
        return place

    def readall(self) -> bytes:
        return self.read(max(self._file.size_bytes - self._place, 0))

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        rest = view.cast("B")[: max(self._file.size_bytes - self._place, 0)] if view.nbytes else memoryview(b"")
        wanted = len(rest)
        while rest:
            taken = self._read_some(rest)
            self._place, rest = self._place + taken, rest[taken:]
        return wanted

    def fileno(self) -> int:
        """That of a plain copy of the whole file, for mapping into memory. The copy lasts as long as its maps."""
        if self._file.pk not in self._copies:
            with ExitStack() as on_failure, Reader(self._file) as whole:
                copy, piece = on_failure.enter_context(local_file()), memoryview(bytearray(_COPIED_BYTES))
                while size := whole.readinto(piece):
                    copy.write(piece[:size])
                copy.seek(0)
                on_failure.pop_all()
            self._copies[self._file.pk] = copy
        return self._copies[self._file.pk].fileno()

    def close(self) -> None:
        if self._stored:
            self._stored[1].close()
        for copy in self._own.values():
            copy.close()
        super().close()

    def _read_some(self, into: memoryview) -> int:
        """Whole blocks go straight to the caller. A block that is read in part is kept for the next read."""
        if not 0 <= self._place - self._block_start < len(self._block):
            segments = self._file.segments
            after = bisect_right(segments, self._place, key=itemgetter(1))
            token, start = segments[after - 1]
            end = segments[after][1] if after < len(segments) else self._file.size_bytes
            block, skipped = divmod(self._place - start, BLOCK_BYTES)
            if not skipped and (size := min(end - self._place, len(into) - len(into) % BLOCK_BYTES)):
                self._segments.read_blocks(self._open(token), token, block, into[:size])
                return int(size)
            plain = memoryview(bytearray(min(BLOCK_BYTES, end - self._place + skipped)))
            self._segments.read_blocks(self._open(token), token, block, plain)
            self._block, self._block_start = plain, self._place - skipped
        kept = self._block[self._place - self._block_start :][: len(into)]
        into[: len(kept)] = kept
        return len(kept)

    def _open(self, token: str) -> IO[bytes]:
        if self._stored and self._stored[0] != token:
            self._stored[1].close()
            self._stored = None
        self._stored = self._stored or (token, self._segments.open(token))
        return self._stored[1]


class Writer(io.RawIOBase):
    """The file appears when the `with` block ends without an error, and otherwise not at all."""

    def __init__(self, draft: StoredFile) -> None:
        self._file, self._segments, self._buffer = draft, Segments(draft), bytearray()

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._file.size_bytes + len(self._buffer)

    def write(self, data: Any) -> int:
        view = memoryview(data)
        rest = view.cast("B") if view.nbytes else memoryview(b"")
        while rest:
            room = SEGMENT_BYTES - len(self._buffer)
            self._buffer += rest[:room]
            rest = rest[room:]
            if len(self._buffer) == SEGMENT_BYTES:
                self._store()
        return view.nbytes

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        draft, stored = StoredFile.objects.filter(pk=self._file.pk, state=StoredFile.State.DRAFT), False
        try:
            if not error:
                self._store()
                with transaction.atomic():
                    stored = bool(draft.update(state=StoredFile.State.STORED))
                if not stored:
                    raise _erased()
        except IntegrityError:
            raise FileExistsError(errno.EEXIST, "a stored file is never written again") from None
        finally:
            self.close()
            if not stored:
                draft.erase()

    def _store(self) -> None:
        if self._buffer and not self._segments.add(memoryview(self._buffer)):
            raise _erased()
        self._buffer = bytearray()


def _erased() -> OSError:
    return FileNotFoundError(errno.ENOENT, "the file was erased while it was being written")
