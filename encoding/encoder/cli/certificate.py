"""The command that checks a certificate of destruction."""

from argparse import Namespace
from pathlib import Path

from ..certificate import Certificate
from ..errors import EncoderError
from ..files import read_small
from .arguments import Command
from .terminal import say, say_facts


def register(command: Command) -> None:
    checking = command("certificate", check, "check the signature on a certificate of destruction, and show it")
    checking.add_argument("file", type=Path, help="the certificate")
    checking.add_argument(
        "--site-key", required=True, metavar="HEX", help="as the site's page of certificates shows it"
    )


def check(options: Namespace) -> None:
    certificate = Certificate.from_bytes(read_small(options.file))
    if not certificate.is_signed:
        raise EncoderError("This certificate was altered after it was signed.")
    if "".join(options.site_key.split()).lower() != certificate.site_key.hex():
        raise EncoderError("This certificate is signed with another key than the one that you gave.")
    say_facts(certificate.facts)
    say("", "The signature is good.")
