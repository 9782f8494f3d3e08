"""The schema: what every custodian of a project encodes, and how. Custodians sign its hash."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from .errors import EncoderError
from .fields import Field, Part
from .options import Option, Values, completed
from .progress import Progress, silent
from .records import Records

if TYPE_CHECKING:
    from .extract import Extract
    from .fakes import Fakes
    from .mapping import Mapping
    from .salted.spectrum import Spectrum

VERSION = 1
ENCODINGS = {  # each one's Schema class, imported on first use
    "salted": "salted.schema:SaltedSchema",
    "classic": "classic.schema:ClassicSchema",
    "clkhash": "classic.clkhash.schema:ClkhashSchema",
    "ppirl": "ppirl.schema:PpirlSchema",
    "match_keys": "keyed.schema:MatchKeySchema",
    "phonetic": "keyed.schema:PhoneticSchema",
    "embedding": "embedding:EmbeddingSchema",
    "blocked": "blocked.schema:BlockedSchema",
}
DEFAULT_ENCODING = "salted"
SMALLEST_POPULATION = 1_000  # below this, nearly any value would pass as rare
LARGEST_POPULATION = 2_000_000_000
_MOST_STAND_INS = 1_000

_NAMES = (Field.GIVEN_NAME, Field.SURNAME)
_ADDRESS = (Field.STREET, Field.TOWN, Field.POSTCODE)
TEMPLATES = {
    "health": (*_NAMES, Field.SEX, Field.BIRTH_DATE, *_ADDRESS, Field.PHONE, Field.IDENTIFIER),
    "census": (*_NAMES, Field.MIDDLE_NAME, Field.SEX, Field.BIRTH_DATE, *_ADDRESS, Field.BIRTH_PLACE),
    "minimal": (*_NAMES, Field.SEX, Field.BIRTH_DATE, Field.POSTCODE),
    "PPiRL": (*_NAMES, Field.MIDDLE_NAME, Field.SEX, Field.BIRTH_YEAR, Field.TOWN, Field.PHONE),
}
TEMPLATE_ENCODINGS = {"PPiRL": "ppirl"}  # the others have the default

SmallGroups = dict[str, tuple[int, ...]]
"""By k, and by level of generalisation: how many of a file's people are in groups of under k."""


class Encoded(Protocol):
    """One file's encoding."""

    decoys: NDArray[np.void]
    unlinkable: NDArray[np.intp]

    def rows(self, only: NDArray[np.intp] | None = None) -> Iterator[NDArray[np.void]]:
        """Chunks of rows, of all the records or only these, in ascending order of pseudonym."""


@dataclass(frozen=True)
class Draft:
    """What a schema is designed from."""

    fields: tuple[Field, ...]
    population: int
    stand_ins: tuple[str, ...]
    options: Values  # checked, and complete
    spectra: Sequence["Spectrum"]  # from the custodians' profiles
    records: Sequence[Records]  # in a rehearsal, the files themselves
    small_groups: Sequence[tuple[int, SmallGroups]] = ()  # with each file's number of people


@dataclass(frozen=True)
class Schema(ABC):
    """Each encoding has a subclass. No instance is past its class's limits, whoever wrote it."""

    encoding: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]  # a sentence or two for the coordinator who chooses
    OPTIONS: ClassVar[tuple[Option, ...]] = ()
    is_fitted: ClassVar[bool] = False  # whether the profiles shape it
    has_forecast: ClassVar[bool] = False
    takes_fields: ClassVar[bool] = True  # or else it says for itself what a file holds

    fields: tuple[Field, ...]
    population: int  # the most people in any one file
    stand_ins: tuple[str, ...] = field(default=(), kw_only=True)  # values that count as missing, beside the usual ones

    def __post_init__(self) -> None:
        if type(self.population) is not int or not SMALLEST_POPULATION <= self.population <= LARGEST_POPULATION:
            raise EncoderError(f"The population must be from {SMALLEST_POPULATION:,} to {LARGEST_POPULATION:,}.")
        if len(self.stand_ins) > _MOST_STAND_INS or not all(isinstance(value, str) for value in self.stand_ins):
            raise EncoderError(f"The schema's stand-ins must be at most {_MOST_STAND_INS:,} pieces of text.")

    @property
    def parts(self) -> list[Part]:
        return parts_of(self.fields)

    @property
    def options(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in self.OPTIONS}

    @property
    def details(self) -> dict[str, str]:
        """What was worked out from the choices. It is shown, and not signed."""
        return {}

    @cached_property
    def hash(self) -> str:
        return sha256(json.dumps(self.to_dict(), sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "encoding": self.encoding,
            "fields": [*map(str, self.fields)],
            "population": self.population,
            "stand_ins": [*self.stand_ins],
            **self._settings(),
        }

    @staticmethod
    def from_dict(data: Any) -> "Schema":
        try:
            if data["version"] != VERSION:
                raise EncoderError("The schema is from another version of Veilmatch. Use the project's own encoder.")
            kind, fields = schema_class(data["encoding"]), tuple(map(Field, data["fields"]))
            return kind(fields, data["population"], stand_ins=tuple(data["stand_ins"]), **kind._read_settings(data))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise EncoderError("The schema is damaged: a setting is missing or is of the wrong kind.") from None

    def load(self, path: Path, mapping: "Mapping", progress: Progress, *, every_field: bool = False) -> "Extract":
        """The file as this schema takes it. A profile wants `every_field` that the file has."""
        from .extract import load_extract  # the site reads schemas, and never a data file

        fields = None if every_field else self.fields
        return self.extended(load_extract(path, fields, mapping, progress, self.stand_ins), path)

    def extended(self, extract: "Extract", path: Path) -> "Extract":
        """With whatever else this encoding takes from the file."""
        return extract

    def small_groups(self, records: Records) -> SmallGroups:
        """Empty unless the encoding generalises."""
        return {}

    def withheld(self, records: Records) -> NDArray[np.intp]:
        """The records that are sent with less than they have. An update sends each again once that is no longer so."""
        return np.empty(0, np.intp)

    @property
    def most_fakes(self) -> int:
        """In one upload, beside the population."""
        return 0

    def fakes(self, records: Records, pseudonyms: NDArray[np.uint8], key: bytes) -> "Fakes | None":
        """The fake records to send with these people, if the encoding has any."""
        return None

    def encode(
        self,
        records: Records,
        *,
        shared_key: bytes,
        own_key: bytes,
        pseudonyms: NDArray[np.uint8],
        fakes: int = 0,  # how many of the records are fakes
        progress: Progress = silent,
    ) -> Encoded:
        """Takes one record a person. Every custodian has the shared key, and only this one has the own key."""
        if (people := len(records) - fakes) > self.population:
            raise EncoderError(
                f"The file has {people:,} records, but the project is set up for at most {self.population:,}"
                " people a file, and its protection depends on that limit. Ask the coordinator for a project with a"
                " larger limit."
            )
        return self._encode(records, shared_key, own_key, pseudonyms, progress)

    @property
    @abstractmethod
    def row_dtype(self) -> np.dtype[np.void]:
        """One person's row, which begins with its 16-byte `pseudonym`."""

    @property
    @abstractmethod
    def decoy_dtype(self) -> np.dtype[np.void]:
        """The evidence on one pair of different people in the same file."""

    @property
    @abstractmethod
    def facts(self) -> dict[str, str]:
        """The encoding's own settings, as custodians read and sign them."""

    @property
    @abstractmethod
    def exposure(self) -> str:
        """What the server can learn from an upload."""

    @abstractmethod
    def unlinkable(self, records: Records) -> NDArray[np.intp]:
        """The records that cannot be linked under any key."""

    @abstractmethod
    def weakenings(self, before: Self | None) -> list[str]:
        """How its own settings protect less than those last agreed for this encoding, or else than the default."""

    @abstractmethod
    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> Encoded: ...

    @abstractmethod
    def _settings(self) -> dict[str, Any]:
        """The subclass's own members, as JSON."""

    @classmethod
    @abstractmethod
    def _read_settings(cls, data: Any) -> dict[str, Any]:
        """The reverse of `_settings`."""

    @classmethod
    @abstractmethod
    def _design(cls, draft: Draft) -> "Schema": ...


def design(
    encoding: str,
    fields: Iterable[Field],
    population: int,
    *,
    options: Values | None = None,
    stand_ins: Iterable[str] = (),
    spectra: Sequence["Spectrum"] = (),
    records: Sequence[Records] = (),
    small_groups: Sequence[tuple[int, SmallGroups]] = (),
) -> Schema:
    """An option that is left out has its default. A very small population is rounded up."""
    kind = schema_class(encoding)
    chosen, stand_ins = (in_order(fields), tuple(stand_ins)) if kind.takes_fields else ((), ())
    values = completed(kind.OPTIONS, options or {})
    population = max(population, SMALLEST_POPULATION)
    return kind._design(Draft(chosen, population, stand_ins, values, spectra, records, small_groups))


def schema_class(encoding: str) -> type[Schema]:
    if encoding not in ENCODINGS:
        raise EncoderError(f"The encoding must be one of: {', '.join(ENCODINGS)}.")
    kind: type[Schema] = resolve_name(f"{__package__}.{ENCODINGS[encoding]}")
    return kind


def in_order(fields: Iterable[Field]) -> tuple[Field, ...]:
    """A schema's fields. A whole birth date makes the birth year needless."""
    wanted = set(fields)
    if Field.BIRTH_DATE in wanted:
        wanted.discard(Field.BIRTH_YEAR)
    return tuple(each for each in Field if each in wanted)


def shared_fields(held: Iterable[Collection[Field]]) -> list[Field]:
    """The fields that at least two files hold. A whole birth date also gives a birth year."""
    files = [{*fields, Field.BIRTH_YEAR} if Field.BIRTH_DATE in fields else fields for fields in held]
    return [each for each in Field if sum(each in fields for fields in files) >= 2]


def parts_of(fields: Iterable[Field]) -> list[Part]:
    return list(dict.fromkeys(part for each in fields for part in each.parts))
