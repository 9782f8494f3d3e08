"""The commands of key agreement."""

from argparse import Namespace
from pathlib import Path

from .. import dialogue
from ..custodian import Custodian
from ..errors import EncoderError
from ..files import atomic_write
from ..keyfile import KeyFile, Keys, Seeded
from ..weakening import weakenings
from .arguments import Command, add_key, add_pack
from .shared import key_file_of, output, pack_of, site_of, unlock
from .terminal import is_interactive, say, say_facts, secret


def register(command: Command) -> None:
    agreeing = command("agree", agree, "make your key file if there is none, and take key agreement one step on")
    confirming = command("confirm", confirm, "record that every other custodian read out your safety code")
    confirming.add_argument("--code", metavar="WORDS", help="the twelve words, as another custodian gave them")
    confirming.add_argument("--accept-weaker-schema", action="store_true", help="consent to what `agree` warned of")
    for each in (agreeing, confirming):
        add_pack(each)
        add_key(each)
        each.add_argument("--reply", type=Path, default=Path("reply.json"), help="with --pack (default: %(default)s)")


def agree(options: Namespace) -> None:
    pack = pack_of(options)
    say_facts(dialogue.project_facts(pack))
    if options.key.exists():
        keys = unlock(options)
    else:
        make_key_file(options, keys := Keys.generate(pack))
    custodian = _reply(options, Custodian(keys, pack))
    if weaker := weakenings(pack.schema, keys.agreed):
        say("", "Warning: this schema protects less than you have agreed to.", *weaker)
    if pack.own.owes_profile:
        say("", "The site needs your profile before a secret can be drawn. `profile` makes it.")
    if not custodian.safety_code:
        say("", f"Waiting for {', '.join(custodian.pack.awaited)}. Then run `agree` again, with a fresh pack.")
        return
    say("", f"Safety code: {custodian.safety_code}", "")
    if custodian.confirmed:
        say("You have confirmed this code.")
    elif len(pack.members) == 1:
        say("You are the only custodian, so there is nobody to compare it with. If that is right, run `confirm`.")
    else:
        say("Compare it with every other custodian, by phone and not through the site. Then run `confirm`.")


def confirm(options: Namespace) -> None:
    pack, key_file, passphrase = pack_of(options), key_file_of(options), secret("passphrase", options.passphrase_file)
    custodian = Custodian(key_file.unlock(passphrase), pack)
    if options.code is None and len(pack.members) == 1:
        options.code = custodian.safety_code
    if options.code is None and not is_interactive():
        raise EncoderError("Give the twelve words that the other custodians read out, with --code.")
    words = input("The twelve words, as another custodian gave them: ") if options.code is None else options.code
    custodian.confirm(words, accept_weaker=options.accept_weaker_schema)
    keep_keys(options, custodian.keys, passphrase)
    say(f"Confirmed, and recorded in {options.key}.")
    _reply(options, custodian)


def keep_keys(options: Namespace, keys: Keys, passphrase: str) -> None:
    with atomic_write(options.key.resolve(), private=True) as file:
        file.write(KeyFile.lock(keys, passphrase).to_bytes())


def make_key_file(options: Namespace, keys: Seeded) -> None:
    key_file = KeyFile.lock(keys, secret("passphrase", options.passphrase_file, twice=True))
    with output(options, options.key, private=True, replace=False) as file:
        file.write(key_file.to_bytes())
    say("", f"Made {options.key}. Back it up, with its passphrase: nobody can recover them. Never send it to anyone.")


def _reply(options: Namespace, custodian: Custodian) -> Custodian:
    if not custodian.has_news:
        return custodian
    if options.site:
        pack = site_of(options).send_reply(custodian.reply())
        say("Sent your reply to the site.")
        answered = Custodian(custodian.keys, pack)
        # Another card may have come in meanwhile, which makes this custodian the dealer.
        return _reply(options, answered) if not custodian.pack.deal and answered.pack.deal else answered
    with output(options, options.reply) as file:
        file.write(custodian.reply().to_bytes())
    say(f"Wrote {options.reply}. Send it now, from the project's page. It holds nothing secret.")
    return custodian
