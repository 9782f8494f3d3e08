"""How a column of names is laid out, going by its values."""

from collections import defaultdict
from collections.abc import Sequence

from ..cleaning.honorifics import shows_custom
from ..cleaning.names import is_known_given_name, main_words
from ..cleaning.text import fold
from ..records import Column
from .contents import share
from .model import Target

_ENOUGH = 5  # names that must point one way


def has_middle_names(cells: Sequence[str]) -> bool:
    """Stray spaces and double names such as "Mary Ann" are far rarer than middle names."""
    filled = [cell for cell in cells if cell.strip()]
    return len(filled) >= _ENOUGH and share(filled, lambda cell: len(cell.split()) > 1) > 0.2


def full_name_layout(cells: Sequence[str], sexes: Sequence[str], stated: Target) -> Target:
    """Which end of the names holds the surname, and whether there are two. `stated` is what the header suggests."""
    if shows_custom(Column.of(cells)):  # there Mia and Roy are last names, and Begum tells the sex
        return Target.FULL_NAME
    named = [(main_words(cell), sex) for cell, sex in zip(cells, sexes, strict=True) if "," not in cell]
    named = [(name, fold(sex)) for name, sex in named if len(name) > 1]
    names = [name for name, _ in named]
    first, second, last = (sum(is_known_given_name(name[at]) for name in names) for at in (0, 1, -1))
    surname_first = (
        stated == Target.SURNAME_FIRST
        or _outweighs(max(second, last), first)
        or (_tells_sex(named, -1) is True and _tells_sex(named, 0) is False)
    )
    if surname_first:
        return Target.TWO_SURNAMES_FIRST if _has_two_surnames([name[::-1] for name in names]) else Target.SURNAME_FIRST
    return Target.TWO_SURNAMES if _has_two_surnames(names) else Target.FULL_NAME


def _outweighs(count: int, rival: int) -> bool:
    return count >= 2 * rival + _ENOUGH


def _tells_sex(named: list[tuple[list[str], str]], at: int) -> bool | None:
    """In any language, people who share a given name share a sex. None if too few share the word at this place."""
    sexes = defaultdict(list)
    for name, sex in named:
        if sex:
            sexes[name[at]].append(sex)
    alike = [sex == group[0] for group in sexes.values() for sex in group[1:]]
    return alike.count(True) > 4 * alike.count(False) if len(alike) >= 3 * _ENOUGH else None


def _has_two_surnames(names: list[list[str]]) -> bool:
    """Whether most names have a last word but one that is other people's last word, rather than their first."""
    inner = [name[-2] for name in names if len(name) > 2]
    firsts, lasts = ({name[at] for name in names} for at in (0, -1))
    as_surname, as_given = (sum(word in ends for word in inner) for ends in (lasts, firsts))
    return len(inner) * 2 > len(names) and _outweighs(as_surname, as_given)
