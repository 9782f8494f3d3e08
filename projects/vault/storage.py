"""The vault's dealings with Django's storage."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.storage import FileSystemStorage, default_storage

SPARE_BYTES = 64 << 20  # so that a database on the same disk can still record what went wrong


class SyncedFolder(FileSystemStorage):
    """As with S3, an object that has been saved outlasts a power cut."""

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        if not has_room(content.size):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        name = super().save(name, content, max_length)
        for entry in (name, *Path(name).parents):
            descriptor = os.open(self.path(str(entry)), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name


def has_room(size_bytes: int) -> bool:
    """An object store does not tell."""
    if not isinstance(default_storage, FileSystemStorage):
        return True
    Path(default_storage.location).mkdir(parents=True, exist_ok=True)
    return size_bytes + SPARE_BYTES <= shutil.disk_usage(default_storage.location).free


@contextmanager
def as_os_errors() -> Iterator[None]:
    """So that callers meet one kind of failure, whose `strerror` is fit to show, whatever the storage."""
    try:
        yield
    except ClientError as error:
        raise OSError(errno.EIO, f"the object store answered {error.response['Error']['Code']}") from error
    except BotoCoreError as error:
        raise OSError(errno.EIO, "the object store could not be reached") from error


@as_os_errors()
def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
