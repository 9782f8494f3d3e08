"""Back up the site while it runs."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from pprl_site.backup.folder import back_up, key_is_generated

_NO_KEY = "Restoring it needs ENCRYPTION_KEY, which it does not hold."


class Command(BaseCommand):
    help = "Copy the database and the stored files, as of one moment, to a new folder. The site can stay up."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="it must not exist yet")

    def handle(self, *, folder: Path, **options: Any) -> str:
        try:
            size = back_up(folder)
        except OSError as error:
            raise CommandError(f"Cannot make a backup in {folder}: {error.strerror}.") from None
        key = "It holds the encryption key, so guard it as you guard the site." if key_is_generated() else _NO_KEY
        return f"Backed up {size / 10**6:,.1f} MB to {folder}. {key}"
