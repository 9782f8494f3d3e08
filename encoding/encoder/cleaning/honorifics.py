"""Titles that are names elsewhere. In Bangladesh most men's names open with Mohammad, written out, cut short or not."""

import re
from collections.abc import Callable

import numpy as np

from ..records import Column
from .text import Cleaned, latin

_SHORT = "md|mst"
HONORIFIC = re.compile(
    rf"{_SHORT}|mohd|m[ou]h[ao]mm?[aeo]d|m[ou](?:s|ch|chh)amm?[ao]t|most|mosa|sh?r(?:i|ee)(?:m[ao]ti)?|al?haj|haji",
    re.IGNORECASE,
)
_OPENING = re.compile(rf"\s*(?:(?:{HONORIFIC.pattern})[\s.:]+)+(?=[a-z])", re.IGNORECASE)
_SHORT_OPENING = re.compile(rf"\s*(?:{_SHORT})\b", re.IGNORECASE)
_SHORT_SHARE, _SHARE = 0.02, 0.25  # of a column's names


def shows_custom(names: Column) -> bool:
    counts = names.counts()
    opens = np.fromiter((bool(_OPENING.match(latin(name))) for name in names.values), np.bool_, len(counts))
    short = sum(counts[at] for at in np.flatnonzero(opens).tolist() if _SHORT_OPENING.match(latin(names.values[at])))
    return bool(short > _SHORT_SHARE * len(names) or counts[opens].sum() > _SHARE * len(names))


def minding_custom(cleaner: Callable[[str], Cleaned]) -> Callable[[str], Cleaned]:
    """The titles go, and a lone name is a given name, since many people there have no other."""

    def clean(text: str) -> Cleaned:
        opening = _OPENING.match(text := latin(text))
        match cleaner(text[opening.end() :] if opening else text):
            case flaw, "", "", surname:
                return flaw, surname, "", ""
            case cleaned:
                return cleaned

    return clean
