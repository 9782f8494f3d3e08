"""Restore a backup."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from pprl_site.backup.folder import restore


class Command(BaseCommand):
    help = "Fill an empty site from a backup, and bring its database up to date."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="made by `backup`")

    def handle(self, *, folder: Path, **options: Any) -> str:
        try:
            restore(folder)
        except OSError as error:
            raise CommandError(f"Cannot restore {folder}: {error.strerror}.") from None
        return "Restored. Start the site; runs that were under way will carry on."
