"""Measure what a server could learn from files that are held in the clear."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from threadpoolctl import threadpool_limits

from encoding.encoder.audit import audit, printing, wording
from encoding.encoder.cli.terminal import progress_bar
from encoding.encoder.errors import EncoderError
from encoding.encoder.schema import DEFAULT_ENCODING, ENCODINGS
from linkage.rehearsal.inputs import read_mappings
from linkage.rehearsal.unasked import design_for, read_unasked


class Command(BaseCommand):
    help = "Encode files, and try to name their people as a curious server would. Writes privacy.html and privacy.json."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "files", nargs="+", type=Path, metavar="FILE", help="one for each party; a lone file gets a made-up partner"
        )
        add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
        add("--register", type=Path, metavar="FILE", help="the people whom the server knows (default: the files' own)")
        add("--crowd", type=int, default=1, metavar="N", help="make the register N times as large, with made-up people")
        add("--encoding", choices=[*ENCODINGS], default=DEFAULT_ENCODING, help="how the records are encoded")
        add("--option", action="append", default=[], metavar="NAME=VALUE", help="a setting, such as rarity_limit=0.3")
        add("--map", type=Path, metavar="FILE", help="a mapping for all the files, or one under each file's stem")

    def handle(self, *args: Any, files: list[Path], out: Path, register: Path | None, **options: Any) -> None:
        paths = [*files, register] if register else files
        try:
            out.mkdir(parents=True, exist_ok=True)
            # On a busy machine BLAS's threads wait for each other, and take many times as long as one alone.
            with progress_bar() as progress, threadpool_limits(1):
                mappings = read_mappings(options["map"], [path.stem for path in paths])
                extracts = [
                    read_unasked(path, mapping, progress) for path, mapping in zip(paths, mappings, strict=True)
                ]
                for path, extract in zip(paths, extracts, strict=True):
                    for note in extract.notes:
                        self.stdout.write(f"{path.name}: {note}")
                schema = design_for(extracts[: len(files)], options["encoding"], options["option"])
                extracts = [*map(schema.extended, extracts, paths)]
                listed = extracts.pop().records if register else None
                records = [extract.records for extract in extracts]
                report = audit(records, schema, register=listed, crowd=options["crowd"], progress=progress)
            printing.write(report, out)
        except EncoderError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot use {error.filename or out}: {error.strerror}.") from None
        self.stdout.write(wording.headline(report))
        self.stdout.write(f"Wrote {printing.PAGE} and {printing.FIGURES} in {out}")
