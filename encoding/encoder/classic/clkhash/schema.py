"""A project whose schema is a clkhash linkage schema."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...crypto import derive_key
from ...errors import EncoderError
from ...extract import Extract
from ...mapping import Mapping
from ...options import Option, OptionError
from ...progress import Progress
from ...records import Records
from ...strings import hash_each
from ..base import BLOCKING, FilterRows, FilterSchema
from ..bloom import Packed
from .extract import CLK, load_cells, load_clks, unpacked
from .hashing import hash_columns
from .spec import Spec, read_spec

DOCUMENT = Option("linkage_schema", "Linkage schema", "", "The JSON that clkhash takes, of version 1, 2 or 3.")
_SOURCE = Option(
    "source",
    "What custodians give their encoders",
    "data",
    "Nobody can check that files of CLKs were all made with one secret. If they were not, nothing links.",
    {"data": "Data files, to be hashed with the project's secret", "clks": "Files of CLKs that they have already"},
)
_BLOCK_KEYS = Option(
    "block_keys",
    "Most block ids a record",
    0,
    "For files of CLKs with block ids. Records are then compared only if they share one.",
    most=128,
    group="Search",
)


@dataclass(frozen=True)
class ClkhashSchema(FilterSchema):
    encoding = "clkhash"
    label = "Classic CLK from a clkhash schema"
    summary = "For those who come from Anonlink. The linkage schema names the columns, and nothing is cleaned."
    OPTIONS = (DOCUMENT, _SOURCE, _BLOCK_KEYS, BLOCKING)
    takes_fields = False

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            self.spec  # noqa: B018
        except EncoderError as error:
            raise OptionError(DOCUMENT, str(error)) from None
        if not any(self.spec.features):
            raise OptionError(DOCUMENT, "The linkage schema ignores every feature.")
        if not "".join(self.spec.names).isprintable():
            raise OptionError(DOCUMENT, "The linkage schema's identifiers must be printable text.")
        if self.block_keys and not self.takes_clks:
            raise OptionError(_BLOCK_KEYS, "Only files of CLKs have block ids.")

    @cached_property
    def spec(self) -> Spec:
        return read_spec(self.options[DOCUMENT.name])

    @property
    def takes_clks(self) -> bool:
        return bool(self.options[_SOURCE.name] == "clks")

    @property
    def bits(self) -> int:
        return self.spec.bits

    @property
    def block_keys(self) -> int:
        return int(self.options[_BLOCK_KEYS.name])

    @property
    def consequences(self) -> dict[str, str]:
        hashed = [name for name, feature in zip(self.spec.names, self.spec.features, strict=True) if feature]
        return {"Columns": "; ".join(hashed), "Filter length": f"{self.bits:,}"}

    @property
    def details(self) -> dict[str, str]:
        return {"Warning": " ".join(self.spec.warnings)} if self.spec.warnings else {}

    def load(self, path: Path, mapping: Mapping, progress: Progress, *, every_field: bool = False) -> Extract:
        if self.takes_clks:
            return load_clks(self.spec, self.block_keys, path, mapping)
        return load_cells(self.spec, path, mapping, progress)

    def unlinkable(self, records: Records) -> NDArray[np.intp]:
        return _empty(self._clks(records, bytes(32)))

    def _clks(self, records: Records, secret: bytes) -> Packed:
        if not records.written:
            raise EncoderError("A linkage schema takes a file as it is written, and not cleaned records.")
        if self.takes_clks:
            return unpacked(records.written[CLK])
        texts = {int(at): column for at, column in records.written.items()}
        return np.concatenate([*hash_columns(self.spec, secret, texts, len(records))])

    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> FilterRows:
        clks, blocks = self._clks(records, derive_key(shared_key, "clkhash")), None
        if self.block_keys:
            # Some tools' block ids are made without a secret, and some are plain values.
            keyed = blake2b(key=derive_key(shared_key, "blocks"), digest_size=8)
            ids = [column for name, column in records.written.items() if name != CLK]
            keys = [hash_each(keyed, each.values).view("<u8")[each.codes, 0] * (each.codes > 0) for each in ids]
            blocks = np.stack(keys, axis=1)
        return FilterRows(self, pseudonyms, _empty(clks), progress, clks.__getitem__, blocks)


def _empty(clks: Packed) -> NDArray[np.intp]:
    return np.flatnonzero(~clks.any(axis=1))
