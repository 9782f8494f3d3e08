"""A name's phonetic code. The paper does not publish its rules, so these are Veilmatch's own."""

import re
from functools import lru_cache

from ..cleaning.honorifics import HONORIFIC
from ..cleaning.names import TITLES
from ..cleaning.text import words

# In order. ছ is written chh, and in Bangladesh said and mostly spelled as s.
_SPELLINGS = [("chh", "s"), ("ph", "f"), ("z", "j"), ("q", "k"), ("ck", "k"), ("x", "ks"), ("v", "b")]
_VOWELS = "aeiouwy"  # Wahid is also Ohid, and Yasmin Easmin
_SILENT = str.maketrans("", "", f"{_VOWELS}h")
_REPEATS = re.compile(r"(.)\1+")
# These are written joined to the word before, or apart.
_ENDING = re.compile(r"(?<=[a-z]{3})(?=(?:udd?in|ullah?|u[zj]{2}aman)\b)")


def name_code(name: str) -> list[str]:
    """A code for each word, in any script. Titles are left out, unless the name is nothing else."""
    every = re.findall("[a-z]+", _ENDING.sub(" ", " ".join(words(name))))
    return [*map(word_code, [word for word in every if not _is_title(word)] or every)]


@lru_cache(maxsize=1 << 16)
def word_code(word: str) -> str:
    for written, said in _SPELLINGS:
        word = word.replace(written, said)
    first = "a" if word[0] in _VOWELS else word[0]
    return _REPEATS.sub(r"\1", first + word[1:].translate(_SILENT)).upper()


def _is_title(word: str) -> bool:
    return word in TITLES or HONORIFIC.fullmatch(word) is not None
