"""Personal names: titles, suffixes, particles, descriptions in place of a name, and whole names in one cell."""

import re
from functools import cache

from nicknames import NickNamer

from .stand_ins import STAND_INS
from .text import Cleaned, Flaw, fold, latin, vocabulary, words

# Titles that are also given names (Don, Earl, Major, Prince, Sri) are left out on purpose.
TITLES = vocabulary("""
    mr mrs ms miss mx mister master mstr dr doctor prof professor rev revd reverend fr sir dame lord capt lt sgt
    herr frau mme mlle monsieur madame sr sra srta senor senora dra dhr mevr smt shri md mst
""")
_SUFFIXES = vocabulary("jr jnr junior sr snr senior ii iii iv 2nd 3rd 4th esq phd md dds obe mbe cbe")
_PARTICLES = vocabulary("""
    van von vom vd der den de del della dela di da das do dos du des la le las los ter ten te zu zur af
    mc mac o d st saint al el bin binti bint ibn ben abu
""")
_CLOSING_PARTICLES = vocabulary("van von der den de ter ten")
_NEWBORN = re.compile(
    r"(?:baby|infant|newborn|neonate|twin|triplet|boy|girl|male|female|child|bb|bg|nb|rn)"
    r"(?: ?(?:baby|infant|twin|boy|girl|male|female|child|one|two|\d)| [abc])*(?: of .*)?"
    r"|(?:baby ?(?:boy|girl)|(?:son|daughter|wife|husband|mother|father) of|recien nacid[oa]|nouveau nee?)(?: .*)?"
)
_DESCRIPTIVE = vocabulary("""
    lady man woman gentleman head male female adult child boy girl baby son daughter wife husband of in the house
    household
""")
# Commonest first. The library does not know that Bill is far more often William than Robert.
_COMMON_FORMAL_NAMES = """
    james john william robert michael david richard joseph thomas charles christopher daniel matthew anthony donald
    andrew stephen kenneth edward timothy ronald jeffrey nicholas jacob benjamin samuel gregory alexander patrick
    raymond lawrence gerald henry peter frederick albert elizabeth margaret mary patricia jennifer susan katherine
    barbara jessica sarah deborah rebecca dorothy kimberly amanda cynthia christine victoria virginia theresa ann
""".split()  # noqa: SIM905
_ASIDE = re.compile(r'\(.*?\)|".*?"')
_COMMA = re.compile("[,，^]")  # HL7 writes a caret
_HYPHENATED = re.compile(r"\w+(?:-\w+)+")
_SPELLED_UMLAUT = re.compile(r"(?<=[aou])e(?=[b-df-hj-np-tv-z])")
_HAN_OR_HANGUL = re.compile("[\u4e00-\u9fff\uac00-\ud7a3]{2,4}")


def clean_given_name(text: str) -> Cleaned:
    return _given(_name_words(text))


def clean_surname(text: str) -> Cleaned:
    return _surname(_name_words(text))


def split_given_names(text: str) -> Cleaned:
    """The given name, and the middle names after it."""
    flaw, forenames = clean_given_name(text)
    return flaw, *_first_and_middle(forenames, text)


def split_full_name(text: str, surname_first: bool = False, surnames: int = 1) -> Cleaned:
    """Given name, middle names and surname, from "John A. Smith", "SMITH, John A." or "SMITH John"."""
    given, family = _given_and_family(text, surname_first, surnames)
    if _is_description([*given, *family]):
        return Flaw.STAND_IN, "", "", ""
    given_flaw, forenames = _given(given) if given else (Flaw.NONE, "")
    family_flaw, surname = _surname(family) if family else (Flaw.NONE, "")
    first, middle = _first_and_middle(forenames, text)
    if first in STAND_INS:
        given_flaw, first = Flaw.STAND_IN, ""
    return given_flaw or family_flaw, first, middle, surname


def main_words(text: str) -> list[str]:
    """A whole name's words, without titles, suffixes, particles and initials. A hyphenated name is one word."""
    return [word for word in map(fold, _pieces(text)) if len(word) > 1 and word not in _PARTICLES]


def formal_name(given: str) -> str:
    """The key that a cleaned given name shares with its nicknames: "bob" and "robert" both give "robert".

    A nickname can stand for several names. A common one wins, or else the one with the most nicknames.
    """
    namer = _namer()
    if not (formal := namer.canonicals_of(given)) or given in _COMMON_FORMAL_NAMES:
        return given
    common = next((name for name in _COMMON_FORMAL_NAMES if name in formal), None)
    return common or fold(max(sorted({given, *formal}), key=lambda name: len(namer.nicknames_of(name))))


def is_nickname(given: str, of: str) -> bool:
    return given in _namer().nicknames_of(of)


def is_known_given_name(given: str) -> bool:
    return bool(_namer().nicknames_of(given) or _namer().canonicals_of(given))


@cache
def _namer() -> NickNamer:
    return NickNamer()


def _name_words(text: str) -> list[str]:
    if text.isalpha():
        return words(text)
    return words(_ASIDE.sub(" ", latin(text))) or words(text)


def _without_titles(name: list[str]) -> list[str]:
    while name and name[0] in TITLES:
        name = name[2:] if name[1:2] == ["med"] else name[1:]
    return name


def _without_suffixes(name: list[str]) -> list[str]:
    while len(name) > 1 and name[-1] in _SUFFIXES:
        name = name[:-1]
    return name


def _is_description(name: list[str]) -> bool:
    """Such as "Lady of the House". One such word alone is a real name: Child, House, Son."""
    return len(name) > 1 and _DESCRIPTIVE.issuperset(name)


def _verdict(name: str) -> Cleaned:
    if name in STAND_INS:
        return Flaw.STAND_IN, ""
    return (Flaw.NONE, name) if name.strip("0123456789 ") else (Flaw.INVALID, "")


def _given(name: list[str]) -> Cleaned:
    name = _without_suffixes(_without_titles(name))
    joined = " ".join(name)
    if not name or _is_description(name) or _NEWBORN.fullmatch(joined):
        return Flaw.STAND_IN, ""
    return _verdict(joined)


def _first_and_middle(forenames: str, written: str) -> tuple[str, str]:
    """A hyphenated given name stays whole, as it does in a column of its own."""
    joined = map(fold, _HYPHENATED.findall(written) if "-" in written else ())
    first = next((name for name in joined if f"{forenames} ".startswith(f"{name} ")), forenames.partition(" ")[0])
    return first, forenames[len(first) + 1 :]


def _surname(name: list[str]) -> Cleaned:
    if _is_description(name):
        return Flaw.STAND_IN, ""
    flaw, surname = _verdict(name[0] if len(name) == 1 else _with_particles_joined(name))
    # Mueller is Müller, which is Muller. Michael stays as it is, to agree with a record that has the names swapped.
    plain = _SPELLED_UMLAUT.sub("", surname)
    return flaw, surname if plain == surname or is_known_given_name(surname) else plain


def _before_particles(name: list[str]) -> int:
    end = len(name)
    while end and name[end - 1] in _CLOSING_PARTICLES:
        end -= 1
    return end


def _with_particles_joined(name: list[str]) -> str:
    """Particles join the word that follows, so that "van der Berg", "Berg, van der" and "Vanderberg" agree."""
    name = _without_suffixes(_without_titles(name) or name)
    end = _before_particles(name)
    name = ["st" if word == "saint" else word for word in name[end:] + name[:end]]
    return "".join(word if word in _PARTICLES else f"{word} " for word in name).rstrip()


def _given_and_family(text: str, surname_first: bool, surnames: int) -> tuple[list[str], list[str]]:
    if _HAN_OR_HANGUL.fullmatch(text := text.strip()):
        return words(text[1:]), words(text[0])
    before, *after = _COMMA.split(_ASIDE.sub(" ", text))
    if not _SUFFIXES.issuperset(given := words(" ".join(after))):
        # "Vries, Jan de" ends in a particle, and "Tran, Thi Van" in a name.
        end = (text.split()[-1].islower() and _before_particles(given)) or len(given)
        return given[:end], given[end:] + words(before)
    pieces = _pieces(before)
    start, end = _surname_span(pieces, surname_first, surnames) if len(pieces) > 1 else (0, 1)
    return words(" ".join(pieces[:start] + pieces[end:])), words(" ".join(pieces[start:end]))


def _pieces(name: str) -> list[str]:
    """The words as written, without titles and suffixes. A hyphenated name stays in one piece."""
    pieces = [piece for piece in name.replace(".", " ").split() if words(piece)]
    while len(pieces) > 1 and fold(pieces[-1]) in _SUFFIXES:
        pieces.pop()
    return pieces[-max(len(_without_titles([*map(fold, pieces)])), 1) :]


def _surname_span(pieces: list[str], surname_first: bool, surnames: int) -> tuple[int, int]:
    capitals = [at for at, piece in enumerate(pieces) if piece.isupper() and len(piece) > 2]
    if capitals and not "".join(pieces).isupper():
        start, end = capitals[0], capitals[-1] + 1
    elif surname_first or len(fold(pieces[-1])) == 1 < len(fold(pieces[0])):  # "Smith J"
        ends = [at for at, piece in enumerate(pieces[:-1], 1) if not _is_particle(piece)]
        return 0, max(ends[:surnames], default=len(pieces) - 1)
    else:
        starts = [at for at, piece in enumerate(pieces[:-1]) if at and len(piece) > 1 and not _is_particle(piece)]
        start, end = [*starts, len(pieces) - 1][-surnames:][0], len(pieces)
    earliest = 1 if end == len(pieces) else 0  # Ben and Al keep their given names
    while start > earliest and _is_particle(pieces[start - 1]):
        start -= 1
    return start, end


def _is_particle(piece: str) -> bool:
    word = fold(piece)
    return len(word) > 1 and word in _PARTICLES  # a lone D or O is an initial
