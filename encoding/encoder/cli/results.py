"""The commands that fetch results, and turn them into a custodian's own ids."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from .. import dialogue
from ..errors import EncoderError
from ..results import read_results
from ..translation import RenumberedError, translate, translate_changes
from .arguments import Command, add_data, add_key, add_out
from .shared import output, site_of, unlock
from .terminal import answer, progress_bar, say
from .uploads import add_site

T = TypeVar("T")


def register(command: Command) -> None:
    fetching = command("download", download, "fetch your results from the latest finished run")
    add_out(fetching, "the results file")
    add_site(fetching)

    translating = command("results", results, "turn a results file into person ids for your own records")
    translating.add_argument("--join", action="store_true", help="keep all of the data file's columns")
    listing = command("changes", changes, "list each of your records whose person id has changed, in any run so far")
    for each, made in ((translating, "person ids"), (listing, "changes")):
        each.add_argument("results", type=Path, help="the results file")
        add_data(each)
        add_key(each)
        add_out(each, f"the CSV file of {made}")
        each.add_argument(
            "--ids-are-stable", action="store_true", help="ids that run 1, 2, 3... mean the same people in every export"
        )


def download(options: Namespace) -> None:
    with output(options, options.out) as file:
        site_of(options).download_results(file)
        header = read_results(Path(file.name)).header  # a broken download must not replace a good one
    say(f"Wrote {options.out}: results for the {header.records:,} records of your upload number {header.number}.")


def results(options: Namespace) -> None:
    translation = _translate(options, partial(translate, join=options.join))
    say(*translation.summary(), f"Wrote {options.out}.")
    if translation.header.changes:
        say("`changes` writes the change file, from the same files.")


def changes(options: Namespace) -> None:
    say(f"Changes of person id: {_translate(options, translate_changes):,}.", f"Wrote {options.out}.")


def _translate(options: Namespace, write: Callable[..., T]) -> T:
    keys = unlock(options)
    try:
        with output(options, options.out) as file, progress_bar() as progress:
            return dialogue.with_answers(
                lambda mapping: write(
                    keys,
                    options.results,
                    options.data,
                    file,
                    mapping=mapping,
                    ids_are_stable=options.ids_are_stable,
                    progress=progress,
                ),
                dialogue.read_mapping(options.mapping),
                answer,
            )
    except RenumberedError as error:
        raise EncoderError(f"{error} If you are sure of the ids, add --ids-are-stable.") from None
