"""A backup: the database's dump, the stored files' objects as they are, and a list of both that is written last."""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from projects import audit
from projects.accounts.sealing import cipher
from projects.models import StoredFile
from projects.vault.storage import as_os_errors

from . import databases

VERSION = 1
_LIST, _DUMP, _KEY = "backup.json", "database", "encryption_key"
_ATTEMPTS = 10


def back_up(folder: Path) -> int:
    """Returns its size. If the site erases a file before it is copied, a fresh dump says what is needed instead."""
    folder.mkdir(mode=0o700, parents=True)
    try:
        for _ in range(_ATTEMPTS):
            with suppress(FileNotFoundError):
                names = _save(folder)
                break
        else:
            raise CommandError("The database lists a file that storage does not have, so no backup was made.")
        if key_is_generated():
            (folder / _KEY).write_text(settings.ENCRYPTION_KEY, "ascii")
        listed = {
            "version": VERSION,
            "database": connection.vendor,
            "key_check": cipher().encrypt(b"").decode(),
            "sha256": {name: _digest(folder / name) for name in (_DUMP, *names)},
        }
        os.sync()
        with (folder / _LIST).open("w") as file:
            json.dump(listed, file)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        shutil.rmtree(folder)
        raise
    audit.record("backup.made", None, objects=len(names))
    return sum((folder / name).stat().st_size for name in (_DUMP, *names))


def key_is_generated() -> bool:
    return not os.environ.get("ENCRYPTION_KEY")


@as_os_errors()
def _save(folder: Path) -> set[str]:
    with databases.dumped(folder / _DUMP):
        names = {f"{file.folder}/{token}" for file in StoredFile.objects.stored() for token, _ in file.segments}
    copied = {path.relative_to(folder).as_posix() for path in folder.glob("projects/*/*/*")}
    for name in copied - names:
        (folder / name).unlink()
    for name in names - copied:
        with default_storage.open(name) as stored:
            data = stored.read()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return names


@as_os_errors()
def restore(folder: Path) -> None:
    """Checks everything first, and loads the database last, so a restore that broke off can be repeated."""
    if connection.introspection.table_names():
        raise CommandError("The database is not empty. Restore into a new data folder or database, before starting it.")
    try:
        listed = json.loads((folder / _LIST).read_bytes())
        version, vendor, key_check, digests = (listed[name] for name in ("version", "database", "key_check", "sha256"))
    except (OSError, ValueError, KeyError, TypeError):
        raise CommandError(f"{folder} is not a whole backup: it has no readable {_LIST}.") from None
    if version != VERSION:
        raise CommandError("This backup is from a later version of Veilmatch. Upgrade first.")
    if vendor != connection.vendor:
        raise CommandError(f"This backup is of {vendor}, and this site uses {connection.vendor}. See DATABASE_URL.")
    for name, digest in digests.items():
        if not (folder / name).is_file() or _digest(folder / name) != digest:
            raise CommandError(f"The backup is damaged: {name} is missing or has changed.")
    if takes_key := key_is_generated() and (folder / _KEY).exists():
        settings.ENCRYPTION_KEY = (folder / _KEY).read_text("ascii")
    try:
        cipher().decrypt(key_check)
    except InvalidToken:
        raise CommandError("Set ENCRYPTION_KEY to the key that the site had when this backup was made.") from None

    if takes_key:
        (settings.DATA_DIR / _KEY).write_text(settings.ENCRYPTION_KEY, "ascii")
    for name in digests.keys() - {_DUMP}:
        default_storage.delete(name)
        with (folder / name).open("rb") as file:
            default_storage.save(name, File(file))
    databases.load(folder / _DUMP)
    call_command("migrate", verbosity=0)
    StoredFile.objects.filter(state=StoredFile.State.DRAFT).erase()
    audit.record("backup.restored", None, objects=len(digests) - 1)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
