"""The command line's grammar."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable

from . import agreement, audit, bias, certificate, classic, data, disclosure, intersection, release, results, uploads

_FEATURES = (agreement, data, audit, uploads, results, disclosure, release, intersection, bias, classic, certificate)
_DESCRIPTION = """\
Prepare your records for a Veilmatch project. Names, birth dates, addresses and record ids stay on this computer.

The usual order is map, profile, agree, confirm, encode, upload, download, results. Later: update, download, results.
With --site, the pack is fetched and replies are sent for you. With --pack, you carry the files yourself."""


def parser() -> ArgumentParser:
    root = ArgumentParser("veilmatch-encoder", description=_DESCRIPTION, formatter_class=RawDescriptionHelpFormatter)
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[Namespace], None], summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(run=run)
        return added

    for feature in _FEATURES:
        feature.register(command)
    return root
