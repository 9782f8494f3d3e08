"""The commands of disclosure: a reviewer's card, and a custodian's answer. Batches open only in the page."""

import json
from argparse import Namespace
from pathlib import Path

from ..disclosure import allowance
from ..disclosure.answer import Draft, facts, prepare
from ..disclosure.request import Request, Terms
from ..errors import EncoderError
from ..files import read_small
from ..keyfile import Keys
from ..recipients import RecipientCard, RecipientKeys, RecipientPack, confirm_recipient, is_confirmed
from .agreement import keep_keys, make_key_file
from .arguments import Command, add_data, add_key, add_out, add_pack, add_token
from .shared import key_file_of, load, output, site_of
from .terminal import is_interactive, progress_bar, say, say_facts, say_table, secret


def register(command: Command) -> None:
    carding = command(
        "card", card, "for a reviewer or an analyst: make your key file if there is none, your card and your code"
    )
    add_pack(carding)
    add_key(carding)
    carding.add_argument("--out", type=Path, default=Path("card.json"), help="with --pack (default: %(default)s)")

    disclosing = command("disclose", disclose, "answer a reviewer's request for a few of your records' values")
    add_data(disclosing)
    source = disclosing.add_mutually_exclusive_group(required=True)
    source.add_argument("--request", type=Path, metavar="FILE", help="the request, from the project's page")
    source.add_argument("--site", metavar="URL", help="the site's address; the oldest open request is taken")
    add_token(disclosing)
    add_key(disclosing)
    add_out(disclosing, "the sealed answer, with --request", required=False)
    option = disclosing.add_argument
    option("--code", metavar="WORDS", help="the eight words that a new reviewer read out to you")
    option("--approve", metavar="BUDGET:FIELD,FIELD", help="the terms that your organisation signed")
    option("--show", action="store_true", help="list the values even if the output is not a terminal")
    option("--leave-out", action="append", default=[], metavar="ID", help="send blanks for this record; repeatable")
    option("--ids-are-stable", action="store_true", help="as for `results`")
    option("--yes", action="store_true", help="seal the answer without asking")

    declining = command("decline", decline, "refuse a reviewer's request, and send nothing")
    declining.add_argument("batch", type=int, help="the batch's number")
    declining.add_argument("--site", required=True, metavar="URL", help="the site's address")
    add_token(declining)


def card(options: Namespace) -> None:
    pack = RecipientPack.from_bytes(read_small(options.pack) if options.pack else site_of(options).call("card/pack"))
    if options.key.exists():
        keys = key_file_of(options).unlock_as(RecipientKeys, secret("passphrase", options.passphrase_file))
        if keys.holder.id != pack.holder.id:
            raise EncoderError(f"{options.key} is the key file of another person or project. Give another name.")
    else:
        make_key_file(options, keys := RecipientKeys.generate(pack))
    say_facts(keys.facts())
    if options.site:
        site_of(options).call("card", keys.card.to_bytes())
        say("Sent your card to the site.")
    else:
        with output(options, options.out) as file:
            file.write(keys.card.to_bytes())
        say(f"Wrote {options.out}. Send it from the project's page. It holds nothing secret.")
    say("", f"Safety code: {keys.card.safety_code}", "", "Read it out to each custodian, and not through the site.")


def disclose(options: Namespace) -> None:
    if bool(options.request) != bool(options.out):
        raise EncoderError("Give --out with --request. With --site, the answer is sent for you.")
    if not (request := _request(options)):
        say("No request is waiting for you.")
        return
    key_file, passphrase = key_file_of(options), secret("passphrase", options.passphrase_file)
    keys = key_file.unlock(passphrase)
    allowance.check_request(keys, request)
    say_facts(facts(keys, request))
    if (changed := confirm_card(options, keys, request.reviewer)) != keys:
        keep_keys(options, keys := changed, passphrase)
    if (changed := _approve(options, keys, request)) != keys:
        keep_keys(options, keys := changed, passphrase)
    draft = _draft(options, keys, request)
    if not (options.yes or agrees(f"Seal these values to {request.reviewer.holder.name}?")):
        say("", "Nothing was sealed or sent. --show lists the values, and --yes seals them.")
        return
    keys, sealed = draft.seal(keys)
    keep_keys(options, keys, passphrase)  # first, so that no answer goes uncounted
    if options.site:
        site_of(options).call(f"batches/{request.number}/answer", sealed)
        say("", "Sent the sealed answer to the site.")
    else:
        with output(options, options.out) as file:
            file.write(sealed)
        say("", f"Wrote {options.out}. Send it from the project's page. Only the reviewer can open it.")
    say(f"You have used {keys.allowance.spent:,} of your budget of {keys.allowance.budget:,} values.")


def decline(options: Namespace) -> None:
    site_of(options).call(f"batches/{options.batch}/decline", b"")
    say(f"Declined the request of batch {options.batch}.")


def _request(options: Namespace) -> Request | None:
    if options.request:
        return Request.from_bytes(read_small(options.request))
    match json.loads(site_of(options).call("requests?page_size=1")):
        case {"results": [{"batch": int(number)}]}:
            return Request.from_bytes(site_of(options).call(f"batches/{number}/request"))
    return None


def confirm_card(options: Namespace, keys: Keys, card: RecipientCard) -> Keys:
    """The code is typed and never shown, so it can only have come from the card's holder."""
    if is_confirmed(keys, card):
        return keys
    advice = f"You have not confirmed this key of {card.holder.name}. Phone them for their safety code"
    if options.code is None and not is_interactive():
        raise EncoderError(f"{advice}, and give it with --code.")
    if options.code is None:
        say("", f"{advice}.")
    return confirm_recipient(keys, card, input("The eight words: ") if options.code is None else options.code)


def _approve(options: Namespace, keys: Keys, request: Request) -> Keys:
    """A script must spell the terms out, or it would approve whatever the site put in a later request."""
    terms = request.terms
    if allowance.is_approved(keys, terms):
        return keys
    say("")
    say_facts(allowance.terms_facts(keys, terms))
    if options.approve != _spelt(terms) and not agrees("Are these the terms that your organisation signed?"):
        raise EncoderError(
            f"You have not approved these terms. If your organisation signed them, add --approve {_spelt(terms)}"
        )
    return allowance.approve(keys, terms)


def _draft(options: Namespace, keys: Keys, request: Request) -> Draft:
    with progress_bar() as progress:
        records = load(options, request.schema, progress).records
        draft = prepare(keys, request, options.data, records, ids_are_stable=options.ids_are_stable, progress=progress)
    say(*draft.notes())
    draft = draft.without(options.leave_out)
    if options.show or is_interactive():  # a scheduled job's output is a log, where no person's values belong
        say("")
        say_table(draft.table())
    return draft


def agrees(question: str) -> bool:
    if not is_interactive():
        return False
    say("", question)
    return input("Yes or no: ").strip().lower() in ("y", "yes")


def _spelt(terms: Terms) -> str:
    return f"{terms.budget}:{','.join(terms.fields)}"
