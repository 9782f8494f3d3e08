"""Classic filters over Veilmatch's cleaned fields."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import EncoderError
from ..extract import Extract
from ..mapping import Mapping
from ..options import Option
from ..progress import Progress
from ..records import Records
from . import variants
from .base import BLOCKING, FilterRows, FilterSchema
from .features import THINNEST, features_of
from .filters import Filters, too_thin
from .plan import Chance, Plan
from .written import with_written

_BITS = Option("bits", "Filter length", 1024, "In bits, before any hardening.", least=128, most=8192, group="Filter")
_PER_TOKEN = Option(
    "bits_per_token",
    "Bits for each token",
    0,
    "0 gives each field a fixed number of bits, by its weight. Otherwise long values outweigh short ones.",
    most=100,
    group="Filter",
)


@dataclass(frozen=True)
class ClassicSchema(FilterSchema):
    encoding = "classic"
    label = "Classic CLK"
    summary = "One Bloom filter a record, as published. It protects far less, so every custodian must consent."
    OPTIONS = (_BITS, _PER_TOKEN, *variants.OPTIONS, BLOCKING)

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(each.weight for each in features_of(self.parts)) < THINNEST:
            raise EncoderError("These fields cannot tell people apart. Add fields, such as names and the birth date.")
        self._outline  # noqa: B018 - a variant may refuse

    def plan(self, shared: Chance, own: Chance) -> Plan:
        options = self.options
        start = Plan(features_of(self.parts), options[_BITS.name], shared, own, options[_PER_TOKEN.name])
        return variants.applied(start, options)

    @cached_property
    def _outline(self) -> Plan:
        """For the plan's sizes and facts, which no key changes."""
        return self.plan(Chance(b""), Chance(b""))

    @property
    def bits(self) -> int:
        return self._outline.bits

    @property
    def field_words(self) -> dict[str, slice]:
        return self._outline.field_words

    @property
    def mirrored(self) -> bool:
        return self._outline.mirrored

    @property
    def consequences(self) -> dict[str, str]:
        columns = "; ".join(name for each in self._outline.features for name in each.columns)
        return {**({"Further columns": columns} if columns else {}), **self._outline.facts}

    def load(self, path: Path, mapping: Mapping, progress: Progress, *, every_field: bool = False) -> Extract:
        extract = super().load(path, mapping, progress, every_field=every_field)
        return with_written(extract, path, self._outline.features)

    def unlinkable(self, records: Records) -> NDArray[np.intp]:
        return too_thin(records, self._outline.features)

    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> FilterRows:
        filters = Filters(self.plan(Chance(shared_key), Chance(own_key)), records)
        return FilterRows(
            self, pseudonyms, self.unlinkable(records), progress, lambda at: filters.of(at, pseudonyms[at])
        )
