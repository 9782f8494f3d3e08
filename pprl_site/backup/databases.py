"""Each database's own way of saving and loading itself. Later releases open such a dump through their migrations."""

import os
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.core.management import CommandError
from django.db import connection, transaction


@contextmanager
def dumped(path: Path) -> Iterator[None]:
    """Saves the database as of one moment, which queries inside the block also see."""
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # whose transaction keeps writers waiting
            _copy_sqlite(connection.settings_dict["NAME"], path)
        else:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            cursor.execute("SELECT pg_export_snapshot()")
            _postgresql("pg_dump", "--format=custom", f"--snapshot={cursor.fetchone()[0]}", f"--file={path}")
        yield


def load(path: Path) -> None:
    connection.close()
    if connection.vendor == "sqlite":
        _copy_sqlite(path, connection.settings_dict["NAME"])
    else:
        _postgresql("pg_restore", "--single-transaction", "--no-owner", "--no-privileges", str(path))


def _copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def _postgresql(program: str, *arguments: str) -> None:
    """Connects as Django's `dbshell` would, with the password kept off the command line."""
    (_, *address, name), secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [program, *address, f"--dbname={name}", *arguments]
    try:
        subprocess.run(command, env={**os.environ, **(secrets or {})}, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise CommandError(f"This needs {program}, from PostgreSQL's client programs.") from None
    except subprocess.CalledProcessError as error:
        raise CommandError(f"{program} failed: {error.stderr.strip()}") from None
