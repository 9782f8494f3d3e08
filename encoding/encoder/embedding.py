"""Reference-value embedding (Scannapieco et al. 2007): a value is its edit distances to strings that the site lacks.

The references are drawn from the project's secret. A distance is sent modulo 4, as one bit of four. So a row is a
filter, whose Dice score is the share of the distances that agree, and the search for filters takes it as it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from math import ceil
from string import ascii_lowercase, digits

import numpy as np
from numpy.typing import NDArray

from .alternative import LazyRows
from .classic.base import BLOCKING, FilterSchema
from .classic.features import THINNEST, Feature, features_of
from .classic.filters import too_thin
from .classic.plan import Chance
from .errors import EncoderError
from .options import Option
from .progress import Progress
from .records import Records

_LONGEST = 32  # characters; the rest of a value is ignored
_LEVELS = 4
_TO_A_WORD = 64 // _LEVELS
_STEP = 1 << 10  # values at a time, so that the work stays in the processor's cache
_ALPHABETS = dict.fromkeys(("birth_year", "birthday", "house_number", "phone"), digits) | dict.fromkeys(
    ("postcode", "identifier"), 3 * digits + ascii_lowercase
)
_LETTERS = ascii_lowercase + "aeiolnrst"  # roughly as common as they are in names

_SETS = Option(
    "sets",
    "Reference sets",
    384,
    "Shared out among the fields by weight. Each gives one distance.",
    least=64,
    most=2048,
    group="References",
)
_SET_SIZE = Option("set_size", "Strings in a set", 1, "The nearest one counts.", least=1, most=8, group="References")


def edit_distances(values: Sequence[str], references: Sequence[str]) -> NDArray[np.int32]:
    """By value and reference, with Myers's bit vectors. The references are ASCII, of one length up to 32."""
    length, lengths = len(references[0]), np.array([*map(len, values)], np.int32)
    places = np.zeros((128, len(references)), np.uint32)  # by character: where each reference has it
    for number, reference in enumerate(references):
        for place, character in enumerate(reference):
            places[ord(character), number] |= 1 << place
    characters = np.array(values, np.str_).reshape(-1, 1).view(np.uint32).clip(max=127)
    up = np.full((len(values), len(references)), 0xFFFFFFFF, np.uint32)
    down = np.zeros_like(up)
    for step, column in enumerate(characters.T):
        live = np.flatnonzero(lengths > step)
        same, rises, falls = places[column[live]], up[live], down[live]
        level = ((same & rises) + rises ^ rises) | same | falls
        more, fewer = (falls | ~(level | rises)) << 1 | 1, (rises & level) << 1
        up[live], down[live] = fewer | ~(level | more), more & level
    used = np.uint32((1 << length) - 1)
    return np.asarray(lengths[:, None] + np.bitwise_count(up & used) - np.bitwise_count(down & used), np.int32)


@dataclass(frozen=True)
class EmbeddingSchema(FilterSchema):
    encoding = "embedding"
    label = "Reference-value embedding"
    summary = (
        "Each value is sent as its edit distances to secret reference strings. It protects far less, so every"
        " custodian must consent."
    )
    OPTIONS = (_SETS, _SET_SIZE, BLOCKING)

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(each.weight for each in self._features) < THINNEST:
            raise EncoderError("These fields cannot tell people apart. Add fields, such as names and the birth date.")

    @cached_property
    def _features(self) -> tuple[Feature, ...]:
        return features_of(self.parts)

    @property
    def field_words(self) -> dict[str, slice]:
        total = _TO_A_WORD * sum(each.weight for each in self._features)
        ends = accumulate((ceil(self.options[_SETS.name] * each.weight / total) for each in self._features), initial=0)
        return {each.name: slice(*span) for each, span in zip(self._features, pairwise(ends), strict=True)}

    @property
    def bits(self) -> int:
        return 64 * int(max(words.stop for words in self.field_words.values()))

    @property
    def exposure(self) -> str:
        return (
            "The site lacks the references, but sees which records share each field's value, how common each value is"
            " and how alike any two are. With public statistics it can work out common names, years and places, and"
            " with a register many of the people. Treat the upload as if whoever holds it could read it."
        )

    def unlinkable(self, records: Records) -> NDArray[np.intp]:
        return too_thin(records, self._features)

    def references(self, feature: Feature, shared_key: bytes) -> list[str]:
        """Set after set. They are somewhat longer than a typical value, so that each of its characters can count."""
        words, alphabet = self.field_words[feature.name], _ALPHABETS.get(feature.name, _LETTERS)
        count = (words.stop - words.start) * _TO_A_WORD * self.options[_SET_SIZE.name]
        length = feature.typical + 6
        drawn = Chance(shared_key).below(len(alphabet), [count * length], [f"references\x1f{feature.name}"])
        return ["".join(alphabet[at] for at in row) for row in drawn.reshape(count, length)]

    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> LazyRows:
        fields = [(each.values(records), self.references(each, shared_key)) for each in self._features]

        def members(some: NDArray[np.intp]) -> dict[str, NDArray[np.uint64]]:
            words = []
            for column, references in fields:
                codes, places = np.unique(column.codes[some], return_inverse=True)
                values = [column.values[code].replace(" ", "")[:_LONGEST] for code in codes.tolist()]
                made = [self._words(values[at : at + _STEP], references) for at in range(0, len(values), _STEP)]
                words.append(np.concatenate(made)[places])
            return {"clk": np.hstack(words)}

        return LazyRows(self, pseudonyms, self.unlinkable(records), progress, members)

    def _words(self, values: Sequence[str], references: Sequence[str]) -> NDArray[np.uint64]:
        """All zeros for a missing value."""
        nearest = edit_distances(values, references).reshape(len(values), -1, self.options[_SET_SIZE.name]).min(axis=2)
        bits = (nearest[..., None] % _LEVELS == np.arange(_LEVELS)) & np.array([*map(bool, values)])[:, None, None]
        return np.packbits(bits.reshape(len(values), -1), axis=1).view("<u8")
