"""What every cleaner shares: plain letters, and the verdict on a value."""

import re
import string
from enum import StrEnum
from unicodedata import ucd_3_2_0

from anyascii import anyascii

from .bengali import romanised


class Flaw(StrEnum):
    """What was wrong with a cell."""

    NONE = ""
    INVALID = "invalid"  # what is impossible in it counts as missing
    MISTYPED = "mistyped"  # kept, because it is still close to the right value
    STAND_IN = "stand_in"
    TOO_FREQUENT = "too_frequent"


# A Flaw, then one value for each part that the cleaner makes. A plain tuple, since there are millions.
Cleaned = tuple[str, ...]

_BREAKS = string.whitespace + "-_/\\,.;&+()"
# Other marks vanish without splitting the word: they are apostrophes, or slips of a finger or a scanner.
_TABLE = bytes(ord(c.lower() if c.isalnum() else " " if c in _BREAKS else "'") for c in map(chr, range(128))).ljust(256)
_DECIMAL_ZEROS = re.compile(r"\s*(\d+)[.,]00?\s*", re.ASCII)
_THOUSANDS = re.compile(r"\s*\d{1,3}(,\d{3})+(\.00?)?\s*", re.ASCII)
_SCIENTIFIC = re.compile(r"\s*(\d)[.,]?((?<=[.,])\d+|)e\+(\d\d?)\s*", re.ASCII | re.IGNORECASE)
_ROUNDED_FROM = 7  # digits


def latin(text: str) -> str:
    """Any script in ASCII. The tables are frozen, so the result does not depend on Python's Unicode version."""
    return text if text.isascii() else anyascii(romanised(ucd_3_2_0.normalize("NFKC", text)))


def words(text: str) -> list[str]:
    return latin(text).encode().translate(_TABLE).decode().replace("'", "").split()


def fold(text: str) -> str:
    """Lower-case letters and digits, with single spaces between words."""
    return " ".join(words(text))


def squash(text: str) -> str:
    return "".join(words(text))


def vocabulary(text: str) -> frozenset[str]:
    """The words of a list in any script, folded. An underscore joins the words of a phrase."""
    return frozenset(map(fold, text.split()))


def whole_number(text: str) -> str:
    """Undo the commas, decimals or exponent that a spreadsheet gives a whole number, if no digit is lost."""
    if "." not in text and "," not in text and "+" not in text:
        return text
    if _THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    if match := _SCIENTIFIC.fullmatch(text):
        digits, length = match[1] + match[2], int(match[3]) + 1
        if (len(digits) >= length or length < _ROUNDED_FROM) and not digits[length:].strip("0"):
            return digits[:length].ljust(length, "0")
    match = _DECIMAL_ZEROS.fullmatch(text)
    return match[1] if match else text


def is_rounded(text: str) -> bool:
    """Whether a spreadsheet cut a long number down to a form such as 4.86E+09."""
    return bool(_SCIENTIFIC.fullmatch(whole_number(text)))


def one_slip_apart(typed: str, meant: str) -> bool:
    """Whether they differ by at most one added, lost or changed letter, or by two neighbours that changed places."""
    if abs(len(typed) - len(meant)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), None)
    if at is None:
        return True
    a, b = typed[at:], meant[at:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
