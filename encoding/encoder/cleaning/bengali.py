"""Bengali script in the Latin letters that Bangladeshi registers use.

The script leaves a consonant's own vowel unwritten, so a table of letters makes "rhman" of Rahman.
"""

import re
from dataclasses import dataclass
from functools import lru_cache


def _table(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


_CONSONANTS = _table("""
    ক=k খ=kh গ=g ঘ=gh ঙ=ng চ=ch ছ=chh জ=j ঝ=jh ঞ=n ট=t ঠ=th ড=d ঢ=dh ণ=n ত=t থ=th দ=d ধ=dh ন=n প=p ফ=f ব=b ভ=bh ম=m
    য=j র=r ল=l শ=sh ষ=sh স=s হ=h
""")
_DOTTED = {"ড\u09bc": "r", "ঢ\u09bc": "rh", "য\u09bc": "y", "জ\u09bc": "z"}  # normalising splits off the dot
_CONJUNCTS = _table("জ্ঞ=gy ঙ্ক=nk ঙ্খ=nkh ঙ্গ=ng ঙ্ঘ=ngh চ্চ=cch চ্ছ=cchh ক্ষ্ম=ksm ম্ব=mb র্ব=rb ল্ব=lb ব্ব=bb র্য=rj")
_LETTERS = _CONSONANTS | _DOTTED | _CONJUNCTS | {"্য": "y", "্ব": "w", "্": ""}
_VOWEL_SIGNS = _table("া=a ি=i ী=i ু=u ূ=u ৃ=ri ে=e ৈ=oi \u09cb=o \u09cc=ou")
_VOWELS = _table("অ=a আ=a ই=i ঈ=i উ=u ঊ=u ঋ=ri এ=e ঐ=oi ও=o ঔ=ou ওয\u09bcা=wa ওয\u09bcে=we অ্যা=a এ্যা=a")
_CLOSINGS = _table("ং=ng ঁ=n ৎ=t")
_TOWN = "নগর"  # it ends many places' names, and is said as a word of its own
# The sign ঃ closes an abbreviation, as a full stop does.
_SHORTENED = _table("ম\u09cb=md ম\u09cbহা=md মুহা=md মু=md ম\u09cbছা=mst ম\u09cbসা=mst ডা=dr আ=abdul")


def _any(table: dict[str, str]) -> str:
    return "|".join(sorted(table, key=len, reverse=True))


_WORD = re.compile("([\u0980-\u0982\u0984-\u09e3\u200c\u200d]+)([ঃ.:]?)")
_LETTER = re.compile(_any(_LETTERS))
_GLIDES = [(re.compile("^iya"), "ya"), (re.compile("iya"), "ia"), (re.compile("oya"), "owa")]  # Yasmin, Sufia, Anowar
_SYLLABLE = re.compile(
    f"(?:({_any(_VOWELS)})|((?:[ক-হ]\u09bc?্)*[ক-হ]\u09bc?)(্|{_any(_VOWEL_SIGNS)})?)((?:{_any(_CLOSINGS)})*)"
)


@dataclass
class _Syllable:
    start: str
    vowel: str
    end: str
    is_joined: bool  # it starts with several consonants
    is_bare: bool  # its vowel is unwritten, and may be silent


def romanised(text: str) -> str:
    """Takes text in NFKC, and leaves other scripts and digits as they are."""
    return _WORD.sub(_word_and_stop, text)


def _word_and_stop(match: re.Match[str]) -> str:
    word, stop = match[1].replace("\u200c", "").replace("\u200d", ""), match[2].replace("ঃ", ":")
    return f"{_SHORTENED[word]}. " if stop and word in _SHORTENED else _word(word) + stop


@lru_cache(maxsize=1 << 16)
def _word(word: str) -> str:
    """An unwritten vowel is silent at the end, and between two sounded ones unless consonants would pile up."""
    if word.endswith(_TOWN) and word != _TOWN:
        return _word(word.removesuffix(_TOWN)) + _word(_TOWN)
    syllables = [_syllable(*match.groups("")) for match in _SYLLABLE.finditer(word)]
    if len(syllables) > 1 and (last := syllables[-1]).is_bare and not last.is_joined:
        last.vowel = ""
    for at in range(len(syllables) - 2, 0, -1):
        before, own, after = syllables[at - 1 : at + 2]
        if own.is_bare and after.start and after.vowel and not (before.end or own.is_joined or after.is_joined):
            own.vowel = ""
    spelled = "".join(each.start + each.vowel + each.end for each in syllables)
    for glide, usual in _GLIDES:
        spelled = glide.sub(usual, spelled)
    return spelled


def _syllable(vowel: str, consonants: str, sign: str, closings: str) -> _Syllable:
    end = "".join(map(_CLOSINGS.__getitem__, closings))
    if vowel:
        return _Syllable("", _VOWELS[vowel], end, is_joined=False, is_bare=False)
    start = "".join(map(_LETTERS.__getitem__, _LETTER.findall(consonants)))
    sound = _VOWEL_SIGNS.get(sign, "") if sign else "a"
    return _Syllable(start, sound, end, is_joined="্" in consonants, is_bare=not (sign or end))
