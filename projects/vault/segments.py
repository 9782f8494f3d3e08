"""A file is a row of segments, each one object in storage, named by a random token.

A segment is cut into blocks of 16 kB, and each block is sealed by itself with AES-256-GCM under the file's key, so any
range can be read without the rest. The nonce is the token and the block's number. The database lists the tokens and
sizes, so a block that is altered, moved, swapped or cut off fails to open.
"""

import errno
import secrets
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.fernet import InvalidToken
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from projects.accounts.sealing import cipher
from projects.models import Project, StoredFile

from .storage import as_os_errors

VERSION = 1
SEGMENT_BYTES = 8 << 20
BLOCK_BYTES = 16 << 10
_TAG_BYTES = 16


def new_file(project: Project, name: str) -> StoredFile:
    key = cipher().encrypt(AESGCM.generate_key(256)).decode()
    return StoredFile.objects.create(project=project, name=name, version=VERSION, wrapped_key=key)


class Segments:
    """One file's segments, with its key unwrapped."""

    def __init__(self, file: StoredFile) -> None:
        self.file = file
        if file.version != VERSION:
            raise OSError(errno.EIO, "a stored file was written by another version of Veilmatch")
        try:
            self._cipher = AESGCM(cipher().decrypt(file.wrapped_key))
        except InvalidToken:
            raise OSError(errno.EIO, "ENCRYPTION_KEY is not the key that the file was stored under") from None

    def add(self, data: bytes | memoryview) -> bool:
        """Stores one more segment. It does not count if the file has meanwhile grown or been erased."""
        file, token, view = self.file, secrets.token_hex(8), memoryview(data)
        sealed = b"".join(
            self._cipher.encrypt(_nonce(token, block), view[start : start + BLOCK_BYTES], None)
            for block, start in enumerate(range(0, len(view), BLOCK_BYTES))
        )
        name = f"{file.folder}/{token}"
        segments, size = [*file.segments, [token, file.size_bytes]], file.size_bytes + len(view)
        unchanged = StoredFile.objects.filter(pk=file.pk, state=file.state, size_bytes=file.size_bytes)
        with as_os_errors():
            try:
                default_storage.save(name, ContentFile(sealed))
            except OSError:
                default_storage.delete(name)  # on a full disk, the piece that was written holds the last of the space
                raise
            if added := bool(unchanged.update(segments=segments, size_bytes=size, written_at=timezone.now())):
                file.segments, file.size_bytes = segments, size
            else:
                default_storage.delete(name)
        return added

    def open(self, token: str) -> IO[bytes]:
        try:
            with as_os_errors():
                return default_storage.open(f"{self.file.folder}/{token}")
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "part of a stored file is missing") from None

    def read_blocks(self, stored: IO[bytes], token: str, first: int, into: memoryview) -> None:
        """Fills `into` with whole blocks, from number `first` on. Only a segment's last block is short."""
        with as_os_errors():
            stored.seek(first * (BLOCK_BYTES + _TAG_BYTES))
            for block, start in enumerate(range(0, len(into), BLOCK_BYTES), first):
                plain = into[start : start + BLOCK_BYTES]
                try:
                    self._cipher.decrypt_into(_nonce(token, block), stored.read(len(plain) + _TAG_BYTES), None, plain)
                except (InvalidTag, ValueError):
                    raise OSError(errno.EIO, "a stored file has been damaged or altered") from None


def _nonce(token: str, block: int) -> bytes:
    return bytes.fromhex(token) + block.to_bytes(4)
