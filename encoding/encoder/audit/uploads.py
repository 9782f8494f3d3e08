"""Uploads that the audit makes for itself. They stay in memory, under keys that no project uses."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..crypto import derive_key
from ..progress import Progress
from ..records import Records
from ..rehearsal import encode_in_order
from ..schema import Encoded, Schema

OWN_GUESS = derive_key(bytes(32), "the key under which the server encodes its register")


def upload(
    records: Records, schema: Schema, secret: bytes, custodian: int, progress: Progress
) -> tuple[NDArray[np.void], Encoded]:
    progress("Encoding", custodian, custodian + 1)
    if len(records) > schema.population and secret == OWN_GUESS:  # the server is bound by no limit
        schema = replace(schema, population=len(records))
    return encode_in_order(records, schema, shared_key=secret, own_key=derive_key(secret, f"custodian {custodian}"))
