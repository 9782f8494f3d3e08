"""The command that compares link rates."""

from argparse import Namespace
from pathlib import Path

from .. import dialogue
from ..bias import link_rates
from .arguments import Command, add_data, add_key, add_out
from .shared import output, unlock
from .terminal import answer, progress_bar, say, say_table


def register(command: Command) -> None:
    comparing = command("bias", bias, "show how your link rate differs by sex, age and columns of your own")
    comparing.add_argument("results", type=Path, help="the results file")
    add_data(comparing)
    add_key(comparing)
    comparing.add_argument("--by", action="append", default=[], metavar="COLUMN", help="a column's header; repeatable")
    add_out(comparing, "the tables, as CSV", required=False)
    comparing.add_argument("--ids-are-stable", action="store_true", help="as for `results`")


def bias(options: Namespace) -> None:
    keys = unlock(options)
    with progress_bar() as progress:
        report = dialogue.with_answers(
            lambda mapping: link_rates(
                keys,
                options.results,
                options.data,
                options.by,
                mapping=mapping,
                ids_are_stable=options.ids_are_stable,
                progress=progress,
            ),
            dialogue.read_mapping(options.mapping),
            answer,
        )
    say(*report.summary())
    for by, groups in report.tables:
        say("")
        say_table([[by, *report.HEAD[1:]], *(group.cells() for group in groups)])
    if options.out:
        with output(options, options.out) as file:
            report.write(file)
        say("", f"Wrote {options.out}.")
