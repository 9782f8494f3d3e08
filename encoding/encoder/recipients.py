"""People to whom custodians seal files, such as reviewers: their keys, their cards, and a custodian's trust in one.

A recipient has no part in the project's secret, so adding one needs no new epoch.

    keys = RecipientKeys.generate(pack)          # the recipient; `keys.card` goes to the site
    keys.card.safety_code                        # read out to each custodian, away from the site
    own = confirm_recipient(own, card, words)    # each custodian; then keep `own` in the key file
"""

from dataclasses import dataclass, field, replace
from secrets import token_bytes
from typing import Self

from mnemonic import Mnemonic

from . import crypto
from .documents import Bytes32, Document, Plain, Signature, statement
from .errors import EncoderError
from .keyfile import Keys, Seeded

# 88 bits. The card is fixed before anyone can imitate it, so a forger needs a second preimage and not a collision.
CODE_WORDS = 8


@dataclass(frozen=True)
class Recipient(Plain):
    project: str
    id: str
    name: str
    role: str


@dataclass(frozen=True)
class RecipientCard(Document):
    """A recipient's public keys, signed by themselves."""

    KIND = "card"
    REMEDY = "Save it again from the encoder."

    holder: Recipient
    signing_key: Bytes32
    sealing_key: Bytes32
    signature: Signature = b""

    @property
    def statement(self) -> bytes:
        return statement("recipient card", self.holder, self.signing_key, self.sealing_key)

    @property
    def is_signed(self) -> bool:
        return crypto.is_signed(self.signing_key, self.statement, self.signature)

    @property
    def fingerprint(self) -> bytes:
        return crypto.sha256(self.statement)

    @property
    def safety_code(self) -> str:
        return " ".join(Mnemonic("english").to_mnemonic(self.fingerprint).split()[:CODE_WORDS])


@dataclass(frozen=True)
class RecipientPack(Document):
    """Says whom a new key file is for. Nothing in it is secret."""

    KIND = "personal pack"
    REMEDY = "Download it again from the project's page."

    project_name: str
    holder: Recipient


@dataclass(frozen=True)
class RecipientKeys(Seeded):
    HOLDER = "a reviewer or an analyst"

    project_name: str
    holder: Recipient
    seed: Bytes32 = field(repr=False)

    @classmethod
    def generate(cls, pack: RecipientPack) -> Self:
        return cls(pack.project_name, pack.holder, token_bytes(32))

    @property
    def card(self) -> RecipientCard:
        unsigned = RecipientCard(self.holder, self.signing_key, self.sealing_key)
        return replace(unsigned, signature=self.sign(unsigned.statement))

    def facts(self) -> dict[str, str]:
        return {"Project": self.project_name, self.holder.role.capitalize(): self.holder.name}


def is_confirmed(keys: Keys, card: RecipientCard) -> bool:
    """By the key file's own record; the site's word for it does not count."""
    return keys.recipients.get(card.holder.id) == card.fingerprint


def confirm_recipient(keys: Keys, card: RecipientCard, words: str) -> Keys:
    """The keys with a record that the card's holder read out `words`. It ends the trust in their earlier card."""
    if card.holder.project != keys.project:
        raise EncoderError(f"The card of {card.holder.name} is for another project than this key file.")
    if not is_code(words, card.safety_code):
        raise EncoderError(
            f"These words are not the safety code of {card.holder.name}. Check them for a slip. If the code really "
            "differs, someone may have swapped keys: send nothing, and tell the coordinator."
        )
    return replace(keys, recipients=keys.recipients | {card.holder.id: card.fingerprint})


def is_code(typed: str, code: str) -> bool:
    return typed.removeprefix("\ufeff").replace(",", " ").lower().split() == code.split()
