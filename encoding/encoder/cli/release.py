"""The command that seals a custodian's columns to an analyst."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import dialogue
from ..errors import EncoderError
from ..release.content import check_list, facts, prepare
from ..release.files import Budget, RecordList
from .agreement import keep_keys
from .arguments import Command, add_data, add_key, add_out, add_token
from .disclosure import agrees, confirm_card
from .shared import key_file_of, output, site_of
from .terminal import answer, progress_bar, say, say_facts, secret


def register(command: Command) -> None:
    sealing = command("seal", seal, "seal columns of your data file to the analyst of a release")
    add_data(sealing)
    source = sealing.add_mutually_exclusive_group(required=True)
    source.add_argument("--list", type=Path, metavar="FILE", help="your record list, from the release's page")
    source.add_argument("--site", metavar="URL", help="the site's address, to fetch that list")
    option = sealing.add_argument
    option("--release", type=int, metavar="NUMBER", help="the release, with --site")
    add_token(sealing)
    add_key(sealing)
    add_out(sealing, "the sealed file")
    option("--columns", required=True, nargs="+", action="extend", metavar="NAME", help="what the analyst gets")
    option("--code", metavar="WORDS", help="the eight words that a new analyst read out to you")
    option("--approve", metavar="EPSILON:DELTA", help="the privacy budget that your organisation signed")
    option("--ids-are-stable", action="store_true", help="as for `results`")


def seal(options: Namespace) -> None:
    listed, key_file = _list(options), key_file_of(options)
    keys, terms = key_file.unlock(passphrase := secret("passphrase", options.passphrase_file)), listed.header
    check_list(keys, terms)
    say_facts(facts(terms))
    if (confirmed := confirm_card(options, keys, terms.analyst)) != keys:
        keep_keys(options, keys := confirmed, passphrase)
    with progress_bar() as progress:
        how = {"ids_are_stable": options.ids_are_stable, "progress": progress}
        draft = dialogue.with_answers(
            lambda mapping: prepare(keys, listed, options.data, options.columns, mapping, **how),
            dialogue.read_mapping(options.mapping),
            answer,
        )
    say("")
    say_facts(draft.facts())
    say(*draft.notes)
    _approve(options.approve, terms.budget)
    with progress_bar() as progress, output(options, options.out) as file:
        draft.seal(keys, file, progress)
    say("", f"Wrote {options.out}. Send it to {terms.analyst.holder.name} yourself, and not through the site.")


def _list(options: Namespace) -> RecordList:
    if bool(options.site) != (options.release is not None):
        raise EncoderError("Give --release with --site, and not with --list.")
    if options.list:
        return RecordList.read(options.list)
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "list")).open("wb") as file:
            site_of(options).download(f"releases/{options.release}/list", file)
        return RecordList.read(path)


def _approve(spelt: str | None, budget: Budget) -> None:
    """A script must spell the budget out, or it would sign whatever the site put in the list."""
    try:
        approved = [*map(float, spelt.split(":"))] == [budget.epsilon, budget.delta] if spelt else False
    except ValueError:
        approved = False
    if not (approved or agrees(f"Did your organisation sign a budget of {budget}, and may these columns go?")):
        raise EncoderError(
            "Nothing was sealed, as you have not approved the privacy budget. If your organisation signed it, add "
            f"--approve {budget.epsilon!r}:{budget.delta!r}"
        )
