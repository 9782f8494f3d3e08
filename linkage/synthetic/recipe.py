"""What a caller can ask for, checked before any work starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from encoding.encoder.fields import Field

USUAL_FIELDS = (Field.GIVEN_NAME, Field.SURNAME, Field.SEX, Field.BIRTH_DATE, Field.STREET, Field.TOWN, Field.POSTCODE)
PARTY_NAMES = [*ascii_lowercase, *(f"z{letter}" for letter in ascii_lowercase)]  # in the order in which they sort
MAX_ROWS = 20_000_000  # in all files together: every person is held in memory
MAX_NOISE = 10


class SynthesisError(ValueError):
    """A set that cannot be made as asked. The message gives the cause."""


@dataclass(frozen=True)
class Recipe:
    sizes: Sequence[int]
    overlap: float
    noise: float
    seed: int
    fields: Sequence[Field]

    def __post_init__(self) -> None:
        if min(self.sizes) < 1:
            raise SynthesisError("Every file needs at least one row. Write 20000, not 20,000: commas separate files.")
        if sum(self.sizes) > MAX_ROWS:
            raise SynthesisError(f"A set holds at most {MAX_ROWS:,} rows in all, not {sum(self.sizes):,}.")
        if not 0 <= self.overlap <= 1:
            raise SynthesisError(f"The overlap must be from 0 to 1, not {self.overlap:g}.")
        if not 0 <= self.noise <= MAX_NOISE:
            raise SynthesisError(f"The noise must be from 0 to {MAX_NOISE}, not {self.noise:g}.")
        if not self.fields or len(set(self.fields)) < len(self.fields):
            raise SynthesisError("Name at least one field, and each field only once.")


def file_sizes(rows: int | Sequence[int], parties: int | None) -> list[int]:
    """One size serves for every party, two unless told; several sizes give one party each."""
    sizes = [rows] if isinstance(rows, int) else list(rows)
    if parties is None:
        parties = 2 if len(sizes) == 1 else len(sizes)
    if not 1 <= parties <= len(PARTY_NAMES):
        raise SynthesisError(f"A set has from 1 to {len(PARTY_NAMES)} parties, not {parties}.")
    if len(sizes) not in (1, parties):
        raise SynthesisError(f"Give one row count, or one for each party: got {len(sizes)} for {parties}.")
    return sizes * (parties // len(sizes))
