"""Which values make each match key. Every key leaves something out, so that one error spoils only some of them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..classic.features import FEATURES, features_of
from ..fields import Part
from ..records import Records
from . import codes

_APART = "\x1f"
_NAMES = ("given_name", "surname")
_FEATURES = {feature.name: feature for feature in FEATURES}
_LABELS = {"birthday": "birth day and month"}


def _unspaced(value: str) -> str:
    return value.replace(" ", "")


@dataclass(frozen=True)
class Piece:
    column: str  # the name of a feature
    write: Callable[[str], str] = _unspaced
    is_partial: bool = False  # whether another key tells apart values that this one writes alike


@dataclass(frozen=True)
class Recipe:
    name: str  # hashed with the values, so that no two recipes give the same key
    pieces: tuple[Piece, ...]
    between: str = _APART

    @classmethod
    def of(cls, columns: str) -> "Recipe":
        return cls(columns, tuple(map(Piece, columns.split())))

    @property
    def label(self) -> str:
        words = (_LABELS.get(piece.column) or piece.column.replace("_", " ") for piece in self.pieces)
        return "SLK-581" if self == SLK_581 else " + ".join(words)


SLK_581 = Recipe(
    "slk",
    (
        Piece("surname", codes.slk_surname, is_partial=True),
        Piece("given_name", codes.slk_given_name, is_partial=True),
        Piece("birthday", codes.slk_birthday),
        Piece("birth_year"),
        Piece("sex", codes.slk_sex),
    ),
    between="",
)
_COLUMNS = (
    "given_name surname birth_year birthday",
    "given_name surname birth_year postcode",
    "given_name surname birthday postcode",
    "given_name birth_year birthday postcode",
    "surname birth_year birthday postcode",
    "given_name surname house_number road",
    "given_name birth_year house_number road",
    "birth_year birthday house_number road",
    "given_name surname birth_year birth_place",
    "given_name surname phone",
    "given_name birth_year phone",
    "birth_year birthday phone",
    "given_name email",
    "identifier",
)


def recipes_for(parts: Collection[Part]) -> tuple[Recipe, ...]:
    """Those that the parts allow. The town serves where there is no postcode."""
    held = {feature.name for feature in features_of(parts)}
    place = "postcode" if "postcode" in held else "town"
    every = [SLK_581, *(Recipe.of(columns.replace("postcode", place)) for columns in _COLUMNS)]
    return tuple(recipe for recipe in every if all(piece.column in held for piece in recipe.pieces))


def by_sound(recipe: Recipe, code: Callable[[str], str]) -> Recipe:
    return replace(recipe, pieces=tuple(Piece(p.column, code) if p.column in _NAMES else p for p in recipe.pieces))


class KeyTexts:
    """A file's match keys in the clear. Each is its recipe's name and its values, or empty if a value is missing."""

    def __init__(self, records: Records, recipes: Sequence[Recipe]) -> None:
        self._recipes = recipes
        self._pieces: dict[Piece, tuple[NDArray[np.int32], NDArray[np.object_]]] = {}
        for piece in {piece for recipe in recipes for piece in recipe.pieces}:
            column = _FEATURES[piece.column].values(records).map(piece.write)
            self._pieces[piece] = column.codes, np.array([*column.values], object)

    def of(self, rows: NDArray[np.intp]) -> Iterator[list[str]]:
        """For each recipe in turn, these records' keys."""
        for recipe in self._recipes:
            columns = [values[at[rows]].tolist() for at, values in map(self._pieces.__getitem__, recipe.pieces)]
            start, join = recipe.name + _APART, recipe.between.join
            yield [start + join(cells) if all(cells) else "" for cells in zip(*columns, strict=True)]

    @property
    def keyless(self) -> NDArray[np.intp]:
        held = [np.all([self._pieces[piece][0] != 0 for piece in each.pieces], axis=0) for each in self._recipes]
        return np.flatnonzero(~np.any(held, axis=0))


def match_keys(records: Records, recipes: Sequence[Recipe]) -> dict[str, list[str]]:
    """By recipe's name, each record's key in the clear."""
    texts = KeyTexts(records, recipes).of(np.arange(len(records)))
    return {recipe.name: keys for recipe, keys in zip(recipes, texts, strict=True)}
