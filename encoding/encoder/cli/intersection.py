"""The command that takes one turn in a private set intersection."""

import json
from argparse import Namespace
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..custodian import Custodian
from ..errors import EncoderError
from ..files import read_small
from ..intersection.people import People
from ..intersection.terms import Level, Terms
from ..records import Records
from ..translation import write_csv
from .agreement import keep_keys
from .arguments import Command, add_data, add_key, add_out, add_pack
from .disclosure import agrees
from .shared import key_file_of, load, output, pack_of, site_of
from .terminal import progress_bar, say, say_facts, secret

if TYPE_CHECKING:
    from ..intersection.party import Party, Result, Turn


def register(command: Command) -> None:
    turn = command("intersect", intersect, "take your turn in learning how many people, or which, two files share")
    add_data(turn)
    add_pack(turn)
    add_key(turn)
    turn.add_argument("--exchange", type=int, metavar="NUMBER", help="with --site: the exchange's number")
    turn.add_argument("--terms", type=Path, metavar="FILE", help="with --pack: the exchange's terms")
    turn.add_argument("--message", type=Path, metavar="FILE", help="with --pack: the other custodian's message")
    turn.add_argument("--reply", type=Path, metavar="FILE", help="with --pack: where to write your message")
    add_out(turn, "the ids of your records that are in both files", required=False)
    turn.add_argument("--agree", metavar="CODE", help="consent to the terms that were shown with this code")


def intersect(options: Namespace) -> None:
    from ..intersection.party import Party  # needs the optional library

    terms, pack = _terms(options), pack_of(options)
    key_file, passphrase = key_file_of(options), secret("passphrase", options.passphrase_file)
    party = Party(Custodian(keys := key_file.unlock(passphrase), pack), terms)
    turn = _receive(options, party)
    _check_outputs(options, terms, turn)
    say_facts(party.facts | ({"People in their file": f"{turn.their_people:,}"} if turn.received else {}))
    say("")
    _consent(options, party)
    with progress_bar() as progress:
        extract = load(options, pack.schema, progress)
        say(*extract.notes)
        people = People.of(extract.records, party.recipes)
        result, reply = party.take(turn, people, progress)
    if party.keys != keys:
        keep_keys(options, party.keys, passphrase)  # first, so that no answer goes unrecorded
    say(f"People in your file: {len(people.rows):,}. With no key of their own, who cannot match: {people.keyless:,}.")
    if result:
        _report(options, result, extract.records)
    if reply and options.site:
        party.write(sealed := BytesIO(), turn, reply)
        site_of(options).call(f"exchanges/{options.exchange}/message", sealed.getvalue())
        say("Sent your sealed message to the site.")
    elif reply:
        with output(options, options.reply) as file:
            party.write(file, turn, reply)
        say(f"Wrote {options.reply}. Send it from the exchange's page. Only the other custodian can open it.")
    elif options.site:
        site_of(options).call(f"exchanges/{options.exchange}/finish", b"")
        say("The exchange is finished, and the site has deleted its last message.")
    else:
        say("Now finish the exchange on its page, so that the site deletes its last message.")


def _terms(options: Namespace) -> Terms:
    if options.pack and options.terms and options.exchange is None:
        return Terms.from_bytes(read_small(options.terms))
    if options.site and options.exchange and not (options.terms or options.message or options.reply):
        return Terms.from_bytes(site_of(options).call(f"exchanges/{options.exchange}/terms"))
    raise EncoderError("Give --exchange with --site. With --pack, give --terms, and --message and --reply as needed.")


def _receive(options: Namespace, party: "Party") -> "Turn":
    if options.message:
        with options.message.open("rb") as file:
            return party.receive(file)
    if options.site and json.loads(site_of(options).call(f"exchanges/{options.exchange}/turn"))["sent"]:
        site_of(options).download(f"exchanges/{options.exchange}/message", message := BytesIO())
        return party.receive(message)
    return party.receive(None)


def _check_outputs(options: Namespace, terms: Terms, turn: "Turn") -> None:
    """Before the work, which can take minutes."""
    if turn.brings_result and terms.level == Level.IDS and not options.out:
        raise EncoderError("This turn gives you the ids. Say where to write them, with --out.")
    if options.pack and turn.received < terms.messages and not options.reply:
        raise EncoderError("This turn makes a message for the other custodian. Say where to write it, with --reply.")
    if options.out and options.reply and options.out.resolve() == options.reply.resolve():
        raise EncoderError("--out and --reply must be two files: the ids stay here, and the message is sent.")


def _consent(options: Namespace, party: "Party") -> None:
    code = party.terms.code
    if not (party.has_consented or options.agree == code or agrees("Does your organisation agree to these terms?")):
        raise EncoderError(f"You have not agreed to these terms. If your organisation does, add --agree {code}")
    party.consent()


def _report(options: Namespace, result: "Result", records: Records) -> None:
    say(f"People in both files: {result.people:,}.")
    if result.records is not None:
        with output(options, options.out) as file:
            write_csv(file, chain([["record_id"]], ([records.ids[at]] for at in result.records.tolist())), ",")
        say(f"Wrote {options.out}, with the ids of their {len(result.records):,} records. It stays with you.")
