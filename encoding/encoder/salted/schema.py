"""The salted CLK's settings, their hard limits, and how they are chosen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import EncoderError
from ..fields import Field
from ..options import Option
from ..progress import Progress
from ..records import Records
from ..schema import SMALLEST_POPULATION, Draft, Schema, in_order, parts_of
from .atoms import ATOMS, Rule, independent
from .encoding import Encoding, unlinkable
from .layout import Layout
from .rows import sources_of
from .rules import MOST_ATOMS, POOL, choose_rules
from .spectrum import USUALLY_ELSEWHERE, Spectrum

RARITY_LIMIT = 0.01  # strangers expected to share any one tag
LOOSEST_RARITY_LIMIT = 0.3  # only with every custodian's consent
MOST_ENTRIES = 30
_MOST_FILES = 1_000
_ENTRY_BYTES = 1_460  # with its pseudonym and its share of the decoys, a record stays under 1,500 bytes


@dataclass(frozen=True)
class SaltedSchema(Schema):
    """The population is its security parameter: it decides which values are rare."""

    encoding = "salted"
    label = "Salted CLK"
    summary = "The site can compare only records that already agree on something rare. Use this unless you cannot."
    is_fitted = has_forecast = True
    OPTIONS = (
        Option(
            "rarity_limit",
            "Rarity limit",
            RARITY_LIMIT,
            "A higher limit lets commoner details be used. That finds more links, and protects people less.",
            {
                RARITY_LIMIT: f"{RARITY_LIMIT}: the usual limit",
                0.05: "0.05: for very noisy files, with every custodian's consent",
                LOOSEST_RARITY_LIMIT: f"{LOOSEST_RARITY_LIMIT}: for thin identifiers, with every custodian's consent",
            },
        ),
    )

    rarity_limit: float
    entries: int
    rules: tuple[Rule, ...]
    files: int = 2  # how many the rules were fitted to

    def __post_init__(self) -> None:
        super().__post_init__()
        sources = sources_of(self.parts)
        if not 0 < self.rarity_limit <= LOOSEST_RARITY_LIMIT:
            raise EncoderError(f"The schema is too weak: its rarity limit must be at most {LOOSEST_RARITY_LIMIT}.")
        if type(self.entries) is not int or not 1 <= self.entries <= MOST_ENTRIES:
            raise EncoderError(f"The schema is too weak: a record must have from 1 to {MOST_ENTRIES} entries.")
        if type(self.files) is not int or not 2 <= self.files <= _MOST_FILES:
            raise EncoderError(f"The schema must be for 2 to {_MOST_FILES:,} files.")
        if not 1 <= len(self.rules) <= POOL or len(set(map(frozenset, self.rules))) < len(self.rules):
            raise EncoderError(f"The schema must have from 1 to {POOL} rules, all different.")
        for number, rule in enumerate(self.rules, 1):
            if not 1 <= len(rule) <= MOST_ATOMS or not all(a in ATOMS and ATOMS[a].source in sources for a in rule):
                raise EncoderError(f"Rule {number} of the schema is not made of 1 to {MOST_ATOMS} of its own fields.")
            if not independent(rule):
                raise EncoderError(f"The schema is too weak: in rule {number}, one value predicts another.")

    @property
    def tag_limit(self) -> float:
        return _tag_limit(self.rarity_limit, self.files)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.parts)

    @property
    def row_dtype(self) -> np.dtype[np.void]:
        tags, clks = (self.entries,), (self.entries, self.layout.words)
        return np.dtype([("pseudonym", np.uint8, (16,)), ("tags", "<u8", tags), ("clks", "<u8", clks)])

    @property
    def decoy_dtype(self) -> np.dtype[np.void]:
        return np.dtype([("tags", np.uint8), ("distances", np.int8, (len(self.layout.filters),))])

    @property
    def facts(self) -> dict[str, str]:
        return {"Rarity limit": f"{self.rarity_limit:g}"}

    @property
    def details(self) -> dict[str, str]:
        return {"Rules": str(len(self.rules)), "Entries a record": str(self.entries)}

    @property
    def exposure(self) -> str:
        return "The site learns how many records you have, which ones link, and how alike their fields are."

    def unlinkable(self, records: Records) -> NDArray[np.intp]:
        return unlinkable(records, self)

    def weakenings(self, before: Self | None) -> list[str]:
        found = []
        limit = before.rarity_limit if before else RARITY_LIMIT
        if self.rarity_limit > limit:
            found.append(
                f"Its rarity limit is {self.rarity_limit:g} instead of {limit:g},"
                " so more people could be re-identified."
            )
        if before and self.population < before.population:
            found.append(
                f"Its population is {self.population:,} instead of {before.population:,}, so more values pass as rare."
            )
        if before and self.files < before.files:
            found.append(f"It is fitted to {self.files} files instead of {before.files}, so more values pass as rare.")
        if before and self.entries > before.entries:
            found.append(f"It encodes each record {self.entries} times instead of {before.entries}.")
        return found

    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> Encoding:
        return Encoding(records, self, shared_key, own_key, pseudonyms, progress)

    def _settings(self) -> dict[str, Any]:
        rules = ["+".join(rule) for rule in self.rules]
        return {"rarity_limit": self.rarity_limit, "entries": self.entries, "rules": rules, "files": self.files}

    @classmethod
    def _read_settings(cls, data: Any) -> dict[str, Any]:
        rules = tuple(tuple(rule.split("+")) for rule in data["rules"])
        return {name: data[name] for name in ("rarity_limit", "entries", "files")} | {"rules": rules}

    @classmethod
    def _design(cls, draft: Draft) -> Schema:
        spectra = [*draft.spectra, *(Spectrum.of(each, parts_of(draft.fields)) for each in draft.records)]
        return design_schema(
            draft.fields, draft.population, spectra=spectra, stand_ins=draft.stand_ins, **draft.options
        )


def design_schema(
    fields: Iterable[Field],
    population: int,
    *,
    spectra: Sequence[Spectrum] = (),
    rarity_limit: float = RARITY_LIMIT,
    stand_ins: Iterable[str] = (),
) -> SaltedSchema:
    """The schema for the fields that at least two custodians hold. A very small population is rounded up.

    The custodians' spectra fit the rules to their files. Without them, the rules suit a typical population.
    """
    chosen = in_order(fields)
    parts, population = parts_of(chosen), max(population, SMALLEST_POPULATION)
    entries = min(MOST_ENTRIES, _ENTRY_BYTES // (8 + 8 * Layout(parts).words))
    elsewhere = fmean([spectrum.housemates_elsewhere for spectrum in spectra] or [USUALLY_ELSEWHERE])
    files = max(len(spectra), 2)
    limit = _tag_limit(rarity_limit, files)
    rules = choose_rules(sources_of(parts), population, limit, entries, spectra, housemates_elsewhere=elsewhere)
    if not rules:
        raise EncoderError(
            f"These fields cannot tell {population:,} people apart. Add fields, such as both names and the birth date."
        )
    return SaltedSchema(chosen, population, rarity_limit, entries, rules, files, stand_ins=tuple(stand_ins))


def _tag_limit(rarity_limit: float, files: int) -> float:
    """Each further file brings more strangers, and more paths between one person's records. So tags must be rarer."""
    return rarity_limit / sqrt(files - 1)
