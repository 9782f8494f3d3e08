"""Small versioned JSON files, read into frozen dataclasses whose annotations alone describe their shape."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import EnumType
from functools import cache
from types import UnionType
from typing import Annotated, Any, ClassVar, Self, get_args, get_origin, get_type_hints

from . import crypto
from .errors import EncoderError
from .files import MAX_DOCUMENT_BYTES
from .json_text import parse_json
from .schema import Schema

VERSION = 1
MAX_TEXT_LENGTH = 300
MAX_NUMBER = 2**53 - 1  # the largest that every JSON reader keeps exact

Bytes12 = Annotated[bytes, 12]
Bytes16 = Annotated[bytes, 16]
Bytes32 = Annotated[bytes, 32]
Signature = Annotated[bytes, 64]


def to_plain(value: object) -> Any:
    """JSON's own types, with bytes as hex."""
    if isinstance(value, Schema):
        return value.to_dict()
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): to_plain(item) for key, item in value.items()}
    return value.hex() if isinstance(value, bytes) else value


def from_plain(kind: Any, plain: Any) -> Any:
    """The reverse of `to_plain`. Raises ValueError unless the shape is exactly that of `kind`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Schema and isinstance(plain, dict):
        return Schema.from_dict(plain)
    if origin is UnionType:
        return None if plain is None else from_plain(arguments[0], plain)
    if origin is tuple and isinstance(plain, list):
        return tuple(from_plain(arguments[0], item) for item in plain)
    if origin is dict and isinstance(plain, dict):
        return {from_plain(arguments[0], key): from_plain(arguments[1], item) for key, item in plain.items()}
    if isinstance(kind, EnumType):
        return kind(plain)
    if origin is Annotated and isinstance(plain, str) and len(raw := bytes.fromhex(plain)) == arguments[1]:
        return raw
    if kind is bytes and isinstance(plain, str):
        return bytes.fromhex(plain)
    if kind is str and isinstance(plain, str) and len(plain) <= MAX_TEXT_LENGTH:
        return plain
    if kind in (bool, float) and isinstance(plain, kind):
        return plain
    if kind is int and type(plain) is int and 0 <= plain <= MAX_NUMBER:
        return plain
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(plain, dict):
        members = _members(kind)
        if plain.keys() == members.keys():
            return kind(**{name: from_plain(member, plain[name]) for name, member in members.items()})
    raise ValueError("Unexpected shape.")


def _hints(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in fields(kind)}


_members: Callable[[type], dict[str, Any]] = cache(_hints)


def canonical(value: object) -> bytes:
    """One spelling for each value, to hash or sign."""
    return json.dumps(to_plain(value), sort_keys=True, separators=(",", ":")).encode()


def statement(purpose: str, *parts: object) -> bytes:
    """What is signed or derived from. The purpose and version keep one kind of statement from passing for another."""
    return canonical(["veilmatch", VERSION, purpose, *parts])


class Plain:
    """A dataclass that can be kept in a JSON column."""

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = to_plain(self)
        return plain

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> Self:
        value: Self = from_plain(cls, plain)
        return value


class Document(Plain):
    """A dataclass that travels as a file. Its checksum covers values, so an editor's line ends or BOM do no harm."""

    KIND: ClassVar[str]
    REMEDY: ClassVar[str]

    def to_bytes(self) -> bytes:
        content = self.to_dict()
        envelope = {"veilmatch": self.KIND, "version": VERSION, "content": content, "checksum": _checksum(content)}
        return json.dumps(envelope, indent=1).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if len(data) > MAX_DOCUMENT_BYTES:
            raise EncoderError(f"This file is too large to be a {cls.KIND}, which holds 1 MB at most.")
        try:
            envelope = parse_json(data)
            cls._check_envelope(envelope)
            return cls.from_dict(envelope["content"])
        except (ValueError, TypeError, KeyError):
            raise EncoderError(f"This file is not a {cls.KIND}, or it is cut off or damaged. {cls.REMEDY}") from None

    @classmethod
    def _check_envelope(cls, envelope: Any) -> None:
        if envelope["veilmatch"] != cls.KIND:
            # Unknown kinds are not repeated: the text could be anything.
            other = {kind.KIND: kind for kind in Document.__subclasses__()}[envelope["veilmatch"]]
            raise EncoderError(f"This file is a {other.KIND}, not a {cls.KIND}.")
        if envelope["version"] != VERSION:
            raise EncoderError(f"This {cls.KIND} is in another format version. Use the encoder that the site offers.")
        if envelope["checksum"] != _checksum(envelope["content"]):
            raise EncoderError(f"This {cls.KIND} was altered after it was made. {cls.REMEDY}")


def _checksum(content: object) -> str:
    return crypto.sha256(canonical(content)).hex()
