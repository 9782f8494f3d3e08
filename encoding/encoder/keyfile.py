"""Private keys for one project, and the file that keeps them under a passphrase."""

import json
import unicodedata
from dataclasses import dataclass, field
from secrets import token_bytes
from typing import ClassVar, Self, TypeVar

from . import crypto
from .documents import Bytes12, Bytes16, Bytes32, Document, Plain, canonical, statement
from .errors import EncoderError
from .fields import Field
from .pack import Pack
from .schema import Schema

MIN_PASSPHRASE_LENGTH = 12
ITERATIONS = 1_000_000
MAX_ITERATIONS = 20_000_000  # a damaged count must not hang the tool


@dataclass(frozen=True)
class Agreed(Plain):
    """What this custodian last confirmed. It is kept here, out of the server's reach, to judge later packs by."""

    epoch: int
    terms: Bytes32
    key_check: Bytes16
    schema: Schema


@dataclass(frozen=True)
class Allowance(Plain):
    """What this custodian has approved of disclosing to reviewers, and how much of that it has used."""

    fields: tuple[Field, ...] = ()
    budget: int = 0
    spent: int = 0
    answers: tuple[Bytes16, ...] = ()  # keyed hashes of the latest, which cost nothing when they are made again


class Seeded(Plain):
    """What a key file holds."""

    HOLDER: ClassVar[str]
    seed: Bytes32

    def derive(self, purpose: str, *context: object) -> bytes:
        return subkey(self.seed, purpose, *context)

    def sign(self, message: bytes) -> bytes:
        return crypto.sign(self.derive("signing"), message)

    @property
    def signing_key(self) -> bytes:
        return crypto.signing_public_key(self.derive("signing"))

    @property
    def sealing_key(self) -> bytes:
        return crypto.sealing_public_key(self.derive("sealing"))


S = TypeVar("S", bound=Seeded)


@dataclass(frozen=True)
class Keys(Seeded):
    HOLDER = "a custodian"

    project: str
    custodian: str
    seed: Bytes32 = field(repr=False)  # every private key but the next derives from it
    pseudonym_key: Bytes32 = field(repr=False)  # apart, so that the seed can be replaced while person ids carry over
    agreed: Agreed | None = None
    recipients: dict[str, Bytes32] = field(default_factory=dict)  # each one's confirmed card, by its fingerprint
    allowance: Allowance = field(default_factory=Allowance)
    exchanges: dict[str, tuple[Bytes32, ...]] = field(default_factory=dict)  # see intersection.party

    @classmethod
    def generate(cls, pack: Pack) -> Self:
        if pack.own.card:
            raise EncoderError(
                f"{pack.own.name} already has a key file for this project. Use that one. "
                "If it is lost, ask the coordinator to start a new epoch."
            )
        return cls(pack.project, pack.recipient, token_bytes(32), token_bytes(32))

    def extract_check(self, fingerprint: bytes) -> bytes:
        return subkey(self.pseudonym_key, "extract check", fingerprint)[:16]


def subkey(key: bytes, purpose: str, *context: object) -> bytes:
    return crypto.derive_key(key, statement(purpose, *context).decode())


@dataclass(frozen=True)
class KeyFile(Document):
    KIND = "key file"
    REMEDY = "Use your backup of it."

    iterations: int
    salt: Bytes16
    nonce: Bytes12
    encrypted: bytes

    @classmethod
    def lock(cls, keys: Seeded, passphrase: str, iterations: int | None = None) -> Self:
        passphrase, iterations = _tidy(passphrase), iterations or ITERATIONS
        if len(passphrase) < MIN_PASSPHRASE_LENGTH:
            raise EncoderError(
                f"The passphrase needs at least {MIN_PASSPHRASE_LENGTH} characters. Four unrelated words do well."
            )
        salt, nonce = token_bytes(16), token_bytes(12)
        key = crypto.stretch(passphrase, salt, iterations)
        return cls(iterations, salt, nonce, crypto.encrypt(key, nonce, canonical(keys)))

    def unlock(self, passphrase: str) -> Keys:
        return self.unlock_as(Keys, passphrase)

    def unlock_as(self, kind: type[S], passphrase: str) -> S:
        if not 0 < self.iterations <= MAX_ITERATIONS:
            raise EncoderError(f"This key file is damaged. {self.REMEDY}")
        key = crypto.stretch(_tidy(passphrase), self.salt, self.iterations)
        if (plain := crypto.decrypt(key, self.nonce, self.encrypted)) is None:
            raise EncoderError("This passphrase does not open the key file. Check it, and that the file is right.")
        try:
            return kind.from_dict(json.loads(plain))
        except ValueError:
            raise EncoderError(f"This is not the key file of {kind.HOLDER}.") from None


def _tidy(passphrase: str) -> str:
    """Keyboards compose accents differently, and editors add line ends and byte order marks."""
    return unicodedata.normalize("NFKC", passphrase).removeprefix("\ufeff").strip()
