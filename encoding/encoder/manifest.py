"""The manifest, which the site hands back to a custodian: the pseudonyms that it holds, and a digest for each person.

It is all that the encoder needs to work out an increment, so a custodian keeps nothing from one month to the next.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .container import Checksum, Frame, Sink
from .holding import Holding
from .keyfile import subkey
from .pseudonyms import Names
from .tables import Location, raw
from .upload_file import UploadHeader

_TABLES = ("pseudonyms", "digests", "repeats")
_FRAME = Frame(b"VEILMNFS", UploadHeader, "manifest", "Download it again from the project's page.")


@dataclass(frozen=True)
class Contents:
    """An upload's tables of the same names."""

    pseudonyms: Names
    digests: NDArray[np.uint64]
    repeats: NDArray[np.void]

    def check(self, own_key: bytes, number: int, decoys_behind: int) -> bytes:
        """Only the custodian can make this, so the site cannot pass off other contents as those of an upload."""
        checksum = Checksum()
        for table in (self.pseudonyms, self.digests, self.repeats):
            checksum.update(raw(table))
        return subkey(own_key, "manifest check", number, decoys_behind, len(self.digests), checksum.digest())[:16]


@dataclass(frozen=True)
class Manifest:
    header: UploadHeader
    contents: Contents


def write_manifest(holding: Holding, sink: Sink) -> None:
    _FRAME.write(sink, holding.header, (getattr(holding, name) for name in _TABLES))


def read_manifest(path: Location) -> Manifest:
    header, tables = _FRAME.read(path, lambda header: [header.tables[name] for name in _TABLES])
    return Manifest(header, Contents(*tables))
