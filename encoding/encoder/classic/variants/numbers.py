"""Numeric neighbourhoods: numbers share more tokens the closer they are."""

from dataclasses import replace
from math import floor

from ...options import Option, OptionError
from ..plan import Plan

ORDER = 10
OPTIONS = (
    Option(
        "year_reach",
        "Neighbouring birth years",
        0,
        "How many on each side count as partly the same. For years that were worked out from ages.",
        most=20,
        group="Neighbourhoods",
    ),
)


def around(value: float, reach: int, step: float = 1) -> list[str]:
    centre = floor(value / step + 0.5)
    return [str(number) for number in range(centre - reach, centre + reach + 1)]


def change(plan: Plan, reach: int) -> Plan:
    if not (year := plan.feature("birth_year")):
        raise OptionError(OPTIONS[0], "Neighbouring birth years need the birth date or year among the fields.")
    return plan.with_feature(replace(year, tokens=lambda value: around(int(value), reach), typical=2 * reach + 1))
