"""From columns of cells to CLKs."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ... import crypto
from ...errors import EncoderError
from ...extract import list_lines
from ...records import Column
from .. import bloom
from ..tokens import Grams, Places
from ..variants.folding import fold
from .formats import BadCellError
from .spec import Hashed, Spec

_MOST_FAULTS = 10  # kinds of fault in one message
_BLOCK = 32  # positions in a BLAKE2b digest


def canonical_columns(
    spec: Spec, lines: NDArray[np.int32], cells: dict[int, Column], *, validate: bool = True
) -> dict[int, Column]:
    """The texts that get hashed, by their feature's place. Refuses the file with all its bad cells' lines at once."""
    texts, faults = {}, []
    for at, feature in enumerate(spec.features):
        if feature:
            texts[at], bad = _canonical(feature, cells[at], validate)
            for expected, codes in bad.items():
                if len(found := lines[np.isin(cells[at].codes, codes)]):
                    faults.append(f'Column "{spec.names[at]}" should hold {expected}, on {list_lines(found)}.')
    if faults:
        raise EncoderError(" ".join(["The file does not fit the linkage schema.", *islice(faults, _MOST_FAULTS)]))
    return texts


def _canonical(feature: Hashed, cells: Column, validate: bool) -> tuple[Column, dict[str, list[int]]]:
    bad: dict[str, list[int]] = {}
    missing, canonical, can_fail = feature.missing, feature.canonical, not isinstance(feature.tokens, Grams)

    def text_of(code: int, cell: str) -> str:
        if "\r" in cell:  # clkhash's command reads every line end as a line feed
            cell = cell.replace("\r\n", "\n").replace("\r", "\n")
        try:
            text = missing[cell] if cell in missing else canonical(cell, validate)
            if not text.isascii():
                text.encode(feature.encoding)
            if can_fail and text:
                feature.tokens(text)
        except (BadCellError, UnicodeError) as error:
            expected = str(error) if isinstance(error, BadCellError) else f"only {feature.encoding} characters"
            bad.setdefault(expected, []).append(code)
            return ""
        return text

    return Column.of(map(text_of, range(len(cells.values)), cells.values)).take(cells.codes), bad


def hash_columns(spec: Spec, secret: bytes, texts: dict[int, Column], rows: int) -> Iterator[bloom.Packed]:
    """Chunks of CLKs, from canonical columns."""
    size, bits = spec.key_bytes, spec.unfolded_bits
    keys = crypto.hkdf(secret, 2 * size * len(spec.features), salt=spec.salt, info=spec.info, hash_bits=spec.hash_bits)
    pieces = [keys[at : at + size] for at in range(0, len(keys), size)]
    columns = [
        (_marker(feature, (pieces[2 * at], pieces[2 * at + 1]), bits), texts[at])
        for at, feature in enumerate(spec.features)
        if feature
    ]
    step = bloom.BATCH_BITS // max(bits, 1024)
    for first in range(0, rows, step):
        clks = bloom.overlaid(columns, np.arange(first, min(first + step, rows)), bits)
        yield np.packbits(fold(np.unpackbits(clks, axis=1, count=bits), spec.folds), axis=1) if spec.folds else clks


def _marker(feature: Hashed, keys: tuple[bytes, bytes], bits: int) -> bloom.Marker:
    encoding = feature.encoding

    def double(token: str, count: int) -> list[int]:
        return bloom.double_hash(keys, token.encode(encoding), count, bits, never_still=feature.prevent_singularity)

    def blake(tokens: list[str], counts: list[int]) -> Places:
        keyed = [blake2b(key=keys[0], salt=b"%d" % block) for block in range(max(counts, default=0) // _BLOCK + 1)]
        numbers = bytearray()
        for token, count in zip(tokens, counts, strict=True):
            for done in range(0, count, _BLOCK):
                state = keyed[done // _BLOCK].copy()
                state.update(token.encode(encoding))
                numbers += state.digest()[: 2 * (count - done)]
        return np.frombuffer(numbers, "<u2").astype(np.intp) & bits - 1

    positions = bloom.one_by_one(double) if feature.double_hash else blake
    return bloom.Marker(feature.tokens, positions, feature.marks, feature.per_token)
