"""The encodings in which a row's `keys` are the HMACs of its match keys. Zero is no key."""

import hmac
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..alternative import AlternativeSchema, LazyRows
from ..errors import EncoderError
from ..options import Option
from ..progress import Progress
from ..records import Records
from . import codes
from .recipes import SLK_581, KeyTexts, Recipe, by_sound, recipes_for

_KEYS = Option(
    "keys",
    "Keys",
    "all",
    "With one key, any error in it loses the link, and the report can only guess how many are lost. With more,"
    " the site sees more of what people have in common.",
    {"all": "SLK-581, and each other key that the fields allow", "slk581": "SLK-581 alone"},
)
_CODE = Option(
    "code", "Sound code", "soundex", choices={"soundex": "Soundex, for English names", "bengali": "For Bengali names"}
)
_CODES = {"soundex": codes.soundex, "bengali": codes.bengali_sound}


def keyed(key: bytes, texts: Iterable[str]) -> NDArray[np.uint64]:
    """The first 64 bits of each text's HMAC-SHA256, or 0 for an empty one."""
    digests = (hmac.digest(key, text.encode(), "sha256")[:8] if text else bytes(8) for text in texts)
    return np.frombuffer(b"".join(digests), ">u8").astype(np.uint64)


@dataclass(frozen=True)
class KeySchema(AlternativeSchema):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.recipes:
            raise EncoderError(
                "These fields make no key. SLK-581 needs both names, the birth date and the sex. Most other keys need"
                " the names, with a birth date, an address or a phone number."
            )

    @property
    @abstractmethod
    def recipes(self) -> tuple[Recipe, ...]: ...

    @property
    def row_dtype(self) -> np.dtype[np.void]:
        return np.dtype([("pseudonym", np.uint8, (16,)), ("keys", "<u8", (len(self.recipes),))])

    @property
    def consequences(self) -> dict[str, str]:
        return {"Keys sent": "; ".join(recipe.label for recipe in self.recipes)}

    @property
    def exposure(self) -> str:
        return (
            "The site sees which keys each record lacks, and which records, in any file, share a key. So it can pick"
            " out twins, namesakes at one address and, in large files, people with common names, and with a register it"
            " may name them. Whoever gets the secret can test any named person against every upload."
        )

    def unlinkable(self, records: Records) -> NDArray[np.intp]:
        return KeyTexts(records, self.recipes).keyless

    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> LazyRows:
        texts = KeyTexts(records, self.recipes)

        def members(some: NDArray[np.intp]) -> dict[str, NDArray[np.uint64]]:
            return {"keys": np.column_stack([keyed(shared_key, each) for each in texts.of(some)])}

        return LazyRows(self, pseudonyms, texts.keyless, progress, members)


@dataclass(frozen=True)
class MatchKeySchema(KeySchema):
    encoding = "match_keys"
    label = "Match keys"
    summary = (
        "A few keyed hashes a record, SLK-581 among them. Small and quick, but two records link only if a whole key"
        " agrees exactly. Every custodian must consent."
    )
    OPTIONS = (_KEYS,)

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        return tuple(each for each in recipes_for(self.parts) if self.options[_KEYS.name] == "all" or each == SLK_581)


@dataclass(frozen=True)
class PhoneticSchema(KeySchema):
    encoding = "phonetic"
    label = "Phonetic keys"
    summary = (
        "Match keys in which a name is its sound code. They forgive many misspellings, and more people share one."
        " Every custodian must consent."
    )
    OPTIONS = (_CODE,)

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        code = _CODES[self.options[_CODE.name]]
        return tuple(by_sound(each, code) for each in recipes_for(self.parts) if each != SLK_581)
