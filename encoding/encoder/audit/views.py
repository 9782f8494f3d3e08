"""What an encoding shows to the server, which decides the attacks that apply."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..classic.base import FilterSchema
from ..classic.features import features_of
from ..fields import Part
from ..progress import Progress
from ..schema import Schema
from . import frequency, graph, mining
from .arrays import Places, numbered
from .guesses import Attempt, Guesses
from .people import People
from .tokens import Tokens
from .uploads import OWN_GUESS, upload


class View(Protocol):
    def groups(self) -> dict[str, Places]:
        """For each way in which the server can group different people: the sizes of the groups of two or more."""

    def encodings(self, part: Part) -> Places:
        """By person: a number for each distinct encoding of this part."""

    def attempts(self) -> list[Attempt]: ...


class OpenView:
    """An encoding in which any two rows can be compared.

    A row's `clk` is a filter, and its `vector` a point. Each word of any other member is a key, where 0 is none.
    """

    def __init__(self, people: People, schema: Schema, secret: bytes, progress: Progress) -> None:
        self._people, self._schema, self._progress = people, schema, progress
        rows = np.concatenate([upload(file, schema, secret, n, progress)[0] for n, file in enumerate(people.files)])
        self._rows = rows[people.one_row_each]
        self._fields = dict(schema.field_words) if isinstance(schema, FilterSchema) else {}
        self._features = features_of(schema.parts)

    def _parts(self, rows: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        """The parts of the rows in which equal values show, by name."""
        parts: dict[str, NDArray[Any]] = {}
        for name in rows.dtype.names or ():
            words = rows[name].reshape(len(rows), -1)
            if name == "clk" and self._fields:
                parts |= {field: words[:, place] for field, place in self._fields.items()}
            elif name in ("clk", "vector"):
                parts[name] = words
            elif name != "pseudonym":
                parts |= {f"{name} {place}": words[:, place : place + 1] for place in range(words.shape[1])}
        return parts

    @cached_property
    def _codes(self) -> dict[str, Places]:
        return {name: _codes(words) for name, words in self._parts(self._rows).items()}

    def groups(self) -> dict[str, Places]:
        sizes = np.concatenate([np.bincount(codes)[1:] for codes in self._codes.values()])
        return {"Share an encoded value": sizes[sizes > 1]}

    def encodings(self, part: Part) -> Places:
        own = [self._codes[each.name] for each in self._features if part in each.parts and each.name in self._fields]
        return numbered(*(own or self._codes.values()))

    def attempts(self) -> list[Attempt]:
        register, names, members = self._people.register, self._people.names, self._rows.dtype.names or ()
        listed = upload(register, self._schema, OWN_GUESS, 0, self._progress)[0]
        tokens = {each.name: Tokens(register, [each]) for each in self._features if each.name in self._fields}
        if "clk" in members and self._features:
            tokens["clk"] = Tokens(register, self._features)
        seen = self._parts(self._rows)
        repeated = [
            frequency.Repeated(self._codes[name], _codes(words), seen[name], tokens.get(name))
            for name, words in self._parts(listed).items()
        ]
        attempts = [frequency.attack(repeated, names)]
        if "clk" in tokens:
            attempts.append(mining.attack(self._filters(self._rows), tokens["clk"], names, self._progress))
        seeds = Guesses.joined([attempt.guesses for attempt in attempts])
        if "clk" in members:
            attempts.append(
                graph.attack(self._filters(self._rows), self._filters(listed), _bits, seeds, self._progress)
            )
        if "vector" in members:
            attempts.append(graph.attack(self._rows["vector"], listed["vector"], _floats, seeds, self._progress))
        return attempts

    def _filters(self, rows: NDArray[np.void]) -> NDArray[np.uint64]:
        """Complements are turned back: they lie on the far side of the filters' main direction."""
        filters = np.ascontiguousarray(rows["clk"])
        if isinstance(self._schema, FilterSchema) and self._schema.mirrored:
            main = np.linalg.svd(_bits(filters[:500]) - 0.5, full_matrices=False)[2][0]
            pattern = np.packbits(main > 0).view(np.uint64)
            apart = np.bitwise_count(filters ^ pattern).sum(axis=1)
            filters = np.where((apart > 32 * len(pattern))[:, None], ~filters, filters)
        return filters


def _codes(words: NDArray[Any]) -> Places:
    """Numbers the distinct rows from 1. A row of zeros is 0."""
    words = np.ascontiguousarray(words)
    return (np.unique(words.view(f"V{words[0].nbytes}").ravel(), return_inverse=True)[1] + 1) * words.any(axis=1)


def _bits(filters: NDArray[np.uint64]) -> graph.Points:
    return np.unpackbits(filters.view(np.uint8), axis=1).astype(np.float32)


def _floats(vectors: NDArray[Any]) -> graph.Points:
    return vectors.reshape(len(vectors), -1).astype(np.float32)
