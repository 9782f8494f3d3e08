"""The command that measures what the site could learn."""

from argparse import Namespace
from pathlib import Path

from ..audit import audit, printing, wording
from ..records import Records
from .arguments import Command, add_data, add_pack
from .shared import load, pack_of
from .terminal import progress_bar, say, say_table


def register(command: Command) -> None:
    auditing = command("audit", run, "measure how many of your people a curious site could name; nothing is sent")
    add_data(auditing)
    add_pack(auditing)
    add = auditing.add_argument
    add(
        "--partner",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="another file of yours; repeatable",
    )
    add("--register", type=Path, metavar="FILE", help="the people whom the site knows (default: the files' own)")
    add("--crowd", type=int, default=1, metavar="N", help="make the register N times as large, with invented people")
    add("--out", type=Path, metavar="DIR", help=f"the folder for {printing.PAGE} and {printing.FIGURES}")


def run(options: Namespace) -> None:
    schema = pack_of(options).schema
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:

        def other(path: Path) -> Records:
            return load(Namespace(data=path, mapping=None), schema, progress).records

        files = [load(options, schema, progress).records, *map(other, options.partner)]
        listed = other(options.register) if options.register else None
        report = audit(files, schema, register=listed, crowd=options.crowd, progress=progress)
    say(wording.headline(report))
    for section in wording.sections(report):
        say("", section.title, *section.text)
        say_table(section.table)
    if options.out:
        printing.write(report, options.out)
        say("", f"Wrote {printing.PAGE} and {printing.FIGURES} in {options.out}.")
