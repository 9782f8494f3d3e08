"""The tokens that a filter would hold of each row of the register."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..classic.features import Feature
from ..records import Records
from .arrays import Places

_MOST_TOKENS = 1_024


class Tokens:
    """The commonest tokens, the commonest first."""

    def __init__(self, register: Records, features: Iterable[Feature]) -> None:
        self.size, counts, found = len(register), Counter[tuple[str, str]](), []
        for feature in features:
            column = register.parts[feature.parts[0]]
            for part in feature.parts[1:]:
                column = column.combine(register.parts[part], lambda a, b: a and b and f"{a} {b}")
            domain = feature.domain or feature.name
            held = [[(domain, token) for token in {*feature.tokens(value)}] if value else [] for value in column.values]
            for tokens, count in zip(held, column.counts().tolist(), strict=True):
                for token in tokens:
                    counts[token] += count
            found.append((column.codes, held))
        self.names = sorted(counts, key=lambda token: (-counts[token], token))[:_MOST_TOKENS]
        number = {token: place for place, token in enumerate(self.names)}
        self._features = []
        for codes, held in found:
            table = np.zeros((len(held), _MOST_TOKENS // 8), np.uint8)
            marks = [(code, number[token]) for code, tokens in enumerate(held) for token in tokens if token in number]
            values, places = np.array(marks, np.intp).reshape(-1, 2).T
            np.bitwise_or.at(table, (values, places // 8), (128 >> places % 8).astype(np.uint8))
            self._features.append((codes, table))

    def of(self, rows: Places) -> NDArray[np.bool_]:
        """By row and token."""
        packed = np.bitwise_or.reduce([table[codes[rows]] for codes, table in self._features])
        return np.unpackbits(packed, axis=1, count=len(self.names)).view(np.bool_)

    def holders(self, token: int) -> NDArray[np.bool_]:
        """By row of the register."""
        held = [(table[:, token // 8] & 128 >> token % 8)[codes] for codes, table in self._features]
        return np.asarray(np.any(held, axis=0))
