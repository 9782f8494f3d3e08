"""Key agreement and encoding with every part played in memory. For trials and tests only: one party has every key."""

from collections.abc import Sequence
from dataclasses import replace
from secrets import token_bytes

import numpy as np
from numpy.typing import NDArray

from .custodian import Custodian
from .keyfile import Keys, subkey
from .pack import Member, Pack
from .records import Records
from .schema import Encoded, Schema


def agree(names: Sequence[str], schema: Schema, *, seed: int | None = None) -> list[Custodian]:
    """Custodians who are ready to encode, in the order of `names`. The same seed gives the same upload files.

    Each one's `received` is the pack that `verify_upload` takes.
    """
    root = token_bytes(32) if seed is None else str(seed).encode()
    pack = Pack("rehearsal", "Rehearsal", 1, schema, tuple(Member(name, name) for name in names), None, names[0])
    keys = [Keys(pack.project, name, subkey(root, "seed", name), subkey(root, "names", name)) for name in names]
    for own in keys:
        pack = replace(pack, recipient=own.custodian)
        pack = pack.accept(Custodian(own, pack).reply())
    for place, own in enumerate(keys):
        pack = replace(pack, recipient=own.custodian)
        custodian = Custodian(own, pack)
        custodian.confirm(custodian.safety_code or "", accept_weaker=True)
        keys[place] = custodian.keys
        pack = pack.accept(custodian.reply())
    return [Custodian(own, replace(pack, recipient=own.custodian)) for own in keys]


def encode_in_order(
    records: Records, schema: Schema, *, shared_key: bytes, own_key: bytes
) -> tuple[NDArray[np.void], Encoded]:
    """All the rows, and their encoding. The pseudonyms ascend, so that a row's number is its record's."""
    numbers = np.zeros((len(records), 2), ">u8")
    numbers[:, 1] = np.arange(len(records))
    encoding = schema.encode(records, shared_key=shared_key, own_key=own_key, pseudonyms=numbers.view(np.uint8))
    return np.concatenate([*encoding.rows()]), encoding
