"""The arguments that several commands take."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

Command = Callable[[str, Callable[[Namespace], None], str], ArgumentParser]
"""Adds a subcommand, given its name, its function and a summary."""


def add_pack(command: ArgumentParser) -> None:
    source = command.add_mutually_exclusive_group(required=True)
    source.add_argument("--pack", type=Path, metavar="FILE", help="the project pack, from the project's page")
    source.add_argument("--site", metavar="URL", help="the site's address")
    add_token(command)


def add_token(command: ArgumentParser) -> None:
    command.add_argument("--token-file", type=Path, metavar="FILE", help="or set VEILMATCH_TOKEN")


def add_key(command: ArgumentParser) -> None:
    command.add_argument("--key", type=Path, required=True, metavar="FILE", help="your key file")
    command.add_argument("--passphrase-file", type=Path, metavar="FILE", help="or set VEILMATCH_PASSPHRASE")


def add_data(command: ArgumentParser) -> None:
    command.add_argument("data", type=Path, help="your data file: CSV, TSV, an Excel workbook or Parquet")
    command.add_argument("--mapping", type=Path, metavar="FILE", help="a saved mapping (default: propose one)")


def add_out(command: ArgumentParser, what: str, *, required: bool = True) -> None:
    command.add_argument("--out", type=Path, required=required, metavar="FILE", help=f"where to write {what}")
