"""Proposes a mapping from a file's headers and a sample of its rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from . import contents, headers, name_order
from .model import Mapping, Target

Sample = dict[str, list[str]]  # the first cells of each column, by header

_REPEATABLE = (Target.SURNAME, Target.MIDDLE_NAME, Target.STREET, Target.PHONE, Target.EMAIL, Target.FORMER_STREET)
# A sure header can still be over a code or a blank, so these first look for a column whose values fit.
_OFTEN_CODED = (Target.TOWN, Target.BIRTH_PLACE, Target.POSTCODE)
_BARE_DATE = {
    Target.BIRTH_YEAR: ("year", "yyyy", "by", "jahr", "annee", "ano", "anno", "jaar"),
    Target.BIRTH_MONTH: ("month", "mm", "bm", "monat", "mois", "mes", "mese", "maand"),
    Target.BIRTH_DAY: ("day", "dd", "bd", "tag", "jour", "dia", "giorno", "dag"),
}


def propose(sample: Sample, choices: Mapping) -> tuple[Mapping, list[str]]:
    """Fill in what `choices` leaves open. Also gives the headers of the columns that are guesses, to be checked."""
    if choices.columns:
        return replace(choices, id_column=choices.id_column or _id_column(sample, choices.columns)), []
    proposal = _Proposal({name: cells for name, cells in sample.items() if name != choices.id_column})
    columns = {name: proposal.columns[name] for name in sample if name in proposal.columns}
    if choices.id_column and (own := headers.meaning(choices.id_column)) and own.target == Target.IDENTIFIER:
        columns = {name: target for name, target in columns.items() if target != own.target}
        columns[choices.id_column] = own.target
    mapping = replace(choices, columns=columns, id_column=choices.id_column or _id_column(sample, columns))
    guessed = [name for name in columns if name in proposal.guessed]
    if not choices.id_column and mapping.id_column and headers.id_rank(mapping.id_column) is None:
        guessed.append(mapping.id_column)
    return mapping, guessed


class _Proposal:
    """Sure headers first, then doubtful headers, then contents. A guess only ever supplies something still lacking."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.columns: dict[str, Target] = {}
        self.guessed: set[str] = set()
        meanings = {name: found for name in sample if (found := headers.meaning(name))}
        for name in sorted(meanings, key=lambda name: self._is_second_best(name, meanings[name].target)):
            if meanings[name].sure and not meanings[name].bare_name:
                self._add_sure(name, meanings[name].target)
        for name, found in meanings.items():
            if not found.sure and contents.fits(found.target, sample[name]):
                self._add_guess(name, found.target)
        for name, found in meanings.items():
            if found.bare_name:
                self._add_bare_name(name, found.target)
        self._settle_identifier()
        self._settle_addresses()
        self._add_bare_date()
        self._add_by_contents([name for name in sample if name not in meanings and not headers.is_unrelated(name)])
        self._settle_names()
        self._settle_age()

    def _named(self, target: Target) -> list[str]:
        return [name for name, held in self.columns.items() if held == target]

    def _has(self, *targets: Target) -> bool:
        return any(target in targets for target in self.columns.values())

    def _is_second_best(self, name: str, target: Target) -> bool:
        return headers.is_for_post(name) or (target in _OFTEN_CODED and not contents.fits(target, self.sample[name]))

    def _add_sure(self, name: str, target: Target) -> None:
        cells = self.sample[name]
        if target == Target.BIRTH_DATE and contents.share(cells, contents.is_short_number) > 0.8:
            target = Target.BIRTH_DAY  # "birth day" and "Geburtstag" can be either
        elif target in _BARE_DATE and contents.share(cells, contents.year_of_date) > 0.5:
            target = Target.BIRTH_DATE
        elif target == Target.GIVEN_NAME and self._has(target) and name.rstrip().endswith("2"):
            target = Target.MIDDLE_NAME
        elif target == Target.ADDRESS and contents.share(cells, lambda cell: "@" in cell) > 0.5:
            target = Target.EMAIL
        elif target == Target.EMAIL and headers.is_for_post(name) and not contents.fits(target, cells):
            target = Target.ADDRESS  # "mail address" can be either
        if target == Target.ADDRESS and name.rstrip()[-1].isdigit():
            target = Target.STREET
        if target in (Target.STREET, Target.ADDRESS) and headers.is_for_post(name):
            homes = self._named(Target.STREET) + self._named(Target.ADDRESS)
            if not all(map(headers.is_for_post, homes)):  # a second address, not another line of the first
                return
        if not self._has(target) or (target in _REPEATABLE and not self._is_copy(name, target)):
            self.columns[name] = target

    def _is_copy(self, name: str, target: Target) -> bool:
        """Such as a surname that the file also holds in capitals."""
        cells = self.sample[name]
        return any(
            sum(a.lower() == b.lower() != "" for a, b in zip(cells, self.sample[other], strict=True)) * 2 > len(cells)
            for other in self._named(target)
        )

    def _add_guess(self, name: str, target: Target) -> None:
        supplied = {
            (held.is_former, part) for held in self.columns.values() if held != Target.AGE for part in held.parts
        }
        if target == Target.STREET:
            lacking = not self._has(Target.STREET, Target.ADDRESS)
        elif target == Target.HOUSE_NUMBER:
            lacking = not self._has(target)
        else:
            lacking = not self._has(target) and all(
                (target.is_former, part) not in supplied for part in target.parts[:2]
            )
        if lacking:
            self.columns[name] = target
            self.guessed.add(name)

    def _add_bare_name(self, name: str, target: Target) -> None:
        given = self._has(Target.GIVEN_NAME)
        # A column that is mostly empty holds only particles or second surnames.
        surname = any(contents.is_mostly_filled(self.sample[held]) for held in self._named(Target.SURNAME))
        if target.is_former:
            is_whole = contents.share(self.sample[name], lambda cell: len(cell.split()) > 1) > 0.5
            self._add_sure(name, target if is_whole else Target.FORMER_SURNAME)
        elif given != surname:
            self._add_sure(name, Target.SURNAME if given else Target.GIVEN_NAME)
        elif not given:
            self._add_sure(name, target)

    def _settle_identifier(self) -> None:
        """A column called just "identifier" is the record id, unless another is."""
        ranks = {name: headers.id_rank(name) for name in self.sample}
        for name in self._named(Target.IDENTIFIER):
            if headers.header_words(name)[-1] == "identifier" and ranks[name] == 1:
                if any(rank in (0, 1) for other, rank in ranks.items() if other != name):
                    self.guessed.add(name)
                else:
                    del self.columns[name]

    def _settle_names(self) -> None:
        if not self._has(Target.SURNAME, Target.FULL_NAME, Target.SURNAME_FIRST):  # French records go by the birth name
            self.columns |= dict.fromkeys(self._named(Target.FORMER_SURNAME), Target.SURNAME)
        for name in self._named(Target.FULL_NAME) + self._named(Target.SURNAME_FIRST):
            cells = self.sample[name]
            sexes = next((self.sample[sex] for sex in self._named(Target.SEX)), [""] * len(cells))
            self._revise(name, name_order.full_name_layout(cells, sexes, self.columns[name]))
        for name in self._named(Target.GIVEN_NAME):
            if name_order.has_middle_names(self.sample[name]):
                self._revise(name, Target.GIVEN_NAMES)

    def _revise(self, name: str, target: Target) -> None:
        if self.columns[name] != target:
            self.columns[name] = target
            self.guessed.add(name)

    def _settle_addresses(self) -> None:
        """An "address" is only a street, unless it holds a town or postcode too."""
        for whole, street in ((Target.ADDRESS, Target.STREET), (Target.FORMER_ADDRESS, Target.FORMER_STREET)):
            for name in self._named(whole):
                if not contents.is_whole_address(self.sample[name]):
                    self.columns[name] = street
        for name in self._named(Target.TOWN) + self._named(Target.POSTCODE):
            if contents.is_locality(self.sample[name]):
                self._revise(name, Target.LOCALITY)
        # A bare "number" beside the street is the house's.
        names = list(self.sample)
        for left, right in pairwise(names):
            for name, beside in ((left, right), (right, left)):
                if (
                    self.columns.get(beside) == Target.STREET
                    and headers.header_words(name) in (["number"], ["no"], ["nr"], ["numero"], ["nummer"])
                    and name != names[0]
                    and contents.share(self.sample[beside], contents.has_digit) < 0.5
                ):
                    self._add_guess(name, Target.HOUSE_NUMBER)

    def _add_bare_date(self) -> None:
        """Columns called just day, month and year, if all three are there and the years are those of births."""
        found = {
            target: name
            for target, spellings in _BARE_DATE.items()
            for name in self.sample
            if "".join(headers.header_words(name)) in spellings
        }
        if len(found) == 3:
            dates = ["-".join(row) for row in zip(*(self.sample[name] for name in found.values()), strict=True)]
            if contents.guess(dates) == Target.BIRTH_DATE:
                for target, name in found.items():
                    self._add_guess(name, target)

    def _add_by_contents(self, unknown: list[str]) -> None:
        unknown = [name for name in unknown if name not in self.columns and headers.id_rank(name) is None]
        guesses = {name: contents.guess(self.sample[name]) for name in unknown if not headers.is_date(name)}
        for name, target in guesses.items():
            if target and list(guesses.values()).count(target) == 1:
                self._add_guess(name, target)
        # Surnames look like any other words, but they stand next to the given names.
        names = list(self.sample)
        for given in self._named(Target.GIVEN_NAME):
            at = names.index(given)
            for name in names[at + 1 : at + 2] + names[:at][-1:]:
                cells = self.sample[name]
                is_free = name in guesses and name not in self.columns
                if is_free and contents.share(cells, contents.is_wordy) > 0.8 and contents.distinct_share(cells) > 0.1:
                    self._add_guess(name, Target.SURNAME)
        # So do towns, and postcodes like any other numbers, but they follow the street.
        for street in guesses.keys() & self._named(Target.STREET):
            for name in names[names.index(street) + 1 :][:3]:
                cells = self.sample[name]
                if name not in guesses or name in self.columns:
                    break
                if contents.share(cells, contents.is_digit_postcode) > 0.8:
                    self._add_guess(name, Target.POSTCODE)
                elif contents.share(cells, lambda cell: contents.is_wordy(cell) and len(cell) > 3) > 0.8:
                    self._add_guess(name, Target.TOWN)

    def _settle_age(self) -> None:
        """An age is of use only for want of a birth year. If no column says when it was true, that is asked."""
        for age in self._named(Target.AGE):
            dated = [name for name in self.sample if name not in self.columns and headers.is_date(name)]
            visits = dated if len(dated) == 1 else [*filter(headers.is_visit, dated)]
            if self._has(Target.BIRTH_DATE, Target.BIRTH_YEAR):
                del self.columns[age]
            elif visits:
                self.columns[visits[0]] = Target.AGE_DATE
                self.guessed.add(visits[0])


def _id_column(sample: Sample, columns: dict[str, Target]) -> str | None:
    """The best header among the columns that are distinct or nearly so, which lets a few repeats be reported."""
    options = []
    for at, (name, cells) in enumerate(sample.items()):
        rank = None if name in columns else headers.id_rank(name)
        distinct = contents.distinct_share(cells)
        if columns.get(name) == Target.IDENTIFIER:
            rank = 3
        elif rank is None and at == 0 and name not in columns and distinct == 1 and _looks_like_ids(name, cells):
            rank = 4
        if rank is not None and (distinct > 0.9 or rank < 2):
            options.append((rank > 0, distinct <= 0.9, rank > 2, distinct < 1, rank, at, name))
    return min(options)[-1] if options else None


def _looks_like_ids(name: str, cells: Sequence[str]) -> bool:
    counts_rows = all(cell.strip() in (str(at), str(at + 1)) for at, cell in enumerate(cells))
    is_code = contents.share(cells, lambda cell: contents.has_digit(cell) and len(cell.split()) == 1) > 0.9
    is_date = contents.share(cells, lambda cell: not cell.isdigit() and contents.year_of_date(cell)) > 0.5
    return is_code and not (counts_rows or is_date or headers.is_unrelated(name))
