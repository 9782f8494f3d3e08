"""Join the custodians' sealed columns."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from encoding.encoder.cli.arguments import add_key, add_out
from encoding.encoder.cli.terminal import say, secret
from encoding.encoder.errors import EncoderError
from linkage.regression import RegressionError
from linkage.release.joining import check_format, join


class Command(BaseCommand):
    help = "For an analyst: join the custodians' sealed files by a release's link table, and make the privacy ledger."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("links", type=Path, metavar="LINKS", help="the link table, from the release's page")
        add("sealed", type=Path, nargs="+", metavar="SEALED", help="a sealed file from each custodian")
        add_key(parser)
        add_out(parser, "the joined table: NAME.csv or NAME.parquet")
        add("--without", type=Path, metavar="FILE", help="the list of withdrawn people, from the release's page")
        add("--ledger", type=Path, metavar="FILE", help="the data set's ledger (default: beside the key file)")

    def handle(self, *args: Any, links: Path, sealed: list[Path], key: Path, out: Path, **options: Any) -> None:
        try:
            check_format(out)
            if out.exists() and any(
                out.samefile(given) for given in (links, *sealed, key, options["without"]) if given
            ):
                raise EncoderError(f"{out} is one of this command's inputs. Write to another file.")
            passphrase = secret("passphrase", options["passphrase_file"])
            joined = join(links, sealed, key, passphrase, without=options["without"], ledger=options["ledger"])
            joined.write(out)
        except (EncoderError, RegressionError) as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None
        ledger = joined.ledger
        say(
            f"Wrote {len(joined.table):,} rows to {out}.",
            *joined.notes,
            f"The link table's checksum is {joined.checksum}",
            "",
            *joined.blocks.rename_axis(None).to_string().splitlines(),
            "",
            f"The ledger {ledger.path} has spent epsilon {ledger.spent:.3g} of {ledger.epsilon:g}.",
        )
