"""A custodian's private keys for one project, and the file that keeps them under a passphrase."""

import json
import unicodedata
from dataclasses import dataclass, field
from secrets import token_bytes
from typing import Self

from . import crypto
from .documents import Bytes12, Bytes16, Bytes32, Document, Plain, canonical, statement
from .errors import EncoderError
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
class Keys(Plain):
    project: str
    custodian: str
    seed: Bytes32 = field(repr=False)  # every private key but the next derives from it
    pseudonym_key: Bytes32 = field(repr=False)  # apart, so that the seed can be replaced while person ids carry over
    agreed: Agreed | None = None

    @classmethod
    def generate(cls, pack: Pack) -> Self:
        if pack.own.card:
            raise EncoderError(
                f"{pack.own.name} already has a key file for this project. Use that one. "
                "If it is lost, ask the coordinator to start a new epoch."
            )
        return cls(pack.project, pack.recipient, token_bytes(32), token_bytes(32))

    def derive(self, purpose: str, *context: object) -> bytes:
        return subkey(self.seed, purpose, *context)

    def sign(self, message: bytes) -> bytes:
        return crypto.sign(self.derive("signing"), message)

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
    def lock(cls, keys: Keys, passphrase: str, iterations: int = ITERATIONS) -> Self:
        passphrase = _tidy(passphrase)
        if len(passphrase) < MIN_PASSPHRASE_LENGTH:
            raise EncoderError(
                f"The passphrase needs at least {MIN_PASSPHRASE_LENGTH} characters. Four unrelated words do well."
            )
        salt, nonce = token_bytes(16), token_bytes(12)
        key = crypto.stretch(passphrase, salt, iterations)
        return cls(iterations, salt, nonce, crypto.encrypt(key, nonce, canonical(keys)))

    def unlock(self, passphrase: str) -> Keys:
        if not 0 < self.iterations <= MAX_ITERATIONS:
            raise EncoderError(f"This key file is damaged. {self.REMEDY}")
        key = crypto.stretch(_tidy(passphrase), self.salt, self.iterations)
        if (plain := crypto.decrypt(key, self.nonce, self.encrypted)) is None:
            raise EncoderError("This passphrase does not open the key file. Check it, and that the file is right.")
        return Keys.from_dict(json.loads(plain))


def _tidy(passphrase: str) -> str:
    """Keyboards compose accents differently, and editors add line ends and byte order marks."""
    return unicodedata.normalize("NFKC", passphrase).removeprefix("\ufeff").strip()
