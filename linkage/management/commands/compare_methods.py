"""Compare the encodings on the same test files."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from encoding.encoder.cli.terminal import progress_bar
from encoding.encoder.errors import EncoderError
from encoding.encoder.files import atomic_write
from linkage.methods import picture
from linkage.methods.catalogue import METHODS, method_of
from linkage.methods.measuring import compare


class Command(BaseCommand):
    help = "Rehearse and audit each method on the same files. Writes methods.html and methods.json."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="one for each party, which is named after it")
        add("--truth", required=True, type=Path, metavar="FILE", help="party,record_id,entity_id")
        add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
        add(
            "--methods",
            nargs="+",
            default=[*METHODS],
            metavar="NAME",
            help=f"some of: {', '.join(METHODS)} (default: all); NAME:OPTION=VALUE,... changes its settings",
        )
        add("--repeats", default="", metavar="STEM,STEM", help="the files in which a person may have several records")
        add("--map", type=Path, metavar="FILE", help="a mapping for all the files, or one under each party's name")
        add("--about", default="", metavar="TEXT", help="what the page calls the data (default: the files' names)")

    def handle(self, *args: Any, files: list[Path], truth: Path, out: Path, **options: Any) -> None:
        inputs = {
            "mappings": options["map"],
            "repeats": [stem.strip() for stem in options["repeats"].split(",") if stem.strip()],
            "about_data": options["about"],
        }
        try:
            given = (name for each in options["methods"] for name in ([each] if ":" in each else each.split(",")))
            methods = [*map(method_of, dict.fromkeys(given))]
            out.mkdir(parents=True, exist_ok=True)
            with progress_bar() as progress:
                figures = compare(files, truth, methods, out, progress=progress, **inputs)
            for name, text in (("html", picture.page(figures)), ("json", json.dumps(figures, indent=1) + "\n")):
                with atomic_write(out / f"methods.{name}") as file:
                    file.write(text.encode())
        except EncoderError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot use {error.filename or out}: {error.strerror}.") from None
        self.stdout.write(picture.table(figures))
        for each in figures["left_out"]:
            self.stdout.write(f"Not measured: {each['label']}. {each['reason']}")
        self.stdout.write("A low share named shows only that these attacks failed. † None of them was made for it.")
        self.stdout.write(f"Wrote methods.html and methods.json in {out}")
