"""Link test files on one machine."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from encoding.encoder.cli.terminal import progress_bar
from encoding.encoder.errors import EncoderError
from encoding.encoder.schema import DEFAULT_ENCODING, ENCODINGS
from linkage.engine import LinkageError
from linkage.rehearsal import rehearse
from linkage.rehearsal.inputs import read_option


class Command(BaseCommand):
    help = "Play every role on test files, through the real encoder and engine. Writes the links and a report."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="one for each party, which is named after it")
        add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
        add("--truth", type=Path, metavar="FILE", help="party,record_id,entity_id; only adds measured figures")
        add("--encoding", choices=[*ENCODINGS], default=DEFAULT_ENCODING, help="how the records are encoded")
        add(
            "--option",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="a setting of that encoding; @FILE gives a file's text",
        )
        add("--increments", type=int, default=0, metavar="N", help="feed each file as a base of 70%% and N batches")
        add("--repeats", default="", metavar="STEM,STEM", help="the files in which a person may have several records")
        add("--map", type=Path, metavar="FILE", help="a mapping for all the files, or one under each party's name")

    def handle(self, *args: Any, files: list[Path], out: Path, truth: Path | None, **options: Any) -> None:
        repeats = [stem.strip() for stem in options["repeats"].split(",") if stem.strip()]
        try:
            with progress_bar() as progress:
                report = rehearse(
                    files,
                    out,
                    truth=truth,
                    mappings=options["map"],
                    repeats=repeats,
                    encoding=options["encoding"],
                    options=dict(map(read_option, options["option"])),
                    increments=options["increments"],
                    progress=progress,
                )
        except (EncoderError, LinkageError) as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot use {error.filename or out}: {error.strerror}.") from None
        self._summarise(report)
        self.stdout.write(f"Wrote links.csv, report.json and report.html in {out}")

    def _summarise(self, report: dict[str, Any]) -> None:
        say = self.stdout.write
        say(f"Fields: {', '.join(report['schema']['fields'])}")
        counts = zip(report["parties"].items(), report["records"], report["linked_records"], strict=True)
        for (party, facts), records, linked in counts:
            say(f"{party}: {records:,} records, {linked:,} linked, {facts['unlinkable']:,} too thin or alike to link")
            for note in facts["notes"]:
                say(f"  {note}")
        say(f"{report['persons']:,} persons; {report['matches']:,} matches and {report['possible']:,} possible ones")
        if later := report["runs"][1:]:
            untouched, changed = (sum(run[key] for run in later) for key in ("untouched", "untouched_changed_id"))
            say(f"Over {len(later)} increments, an untouched person's id changed {changed:,} times in {untouched:,}")
        for note in report["notes"]:
            say(note)
        say("Estimated: precision {precision:.4f}, recall {recall:.4f}".format_map(report["estimated"]))
        if "measured" in report:
            say("Measured:  precision {precision:.4f}, recall {recall:.4f}, F1 {f1:.4f}".format_map(report["measured"]))
