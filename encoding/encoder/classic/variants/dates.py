"""Date neighbourhoods. They measure nearness in time, not slips, so the year, month and day keep their tokens too."""

from dataclasses import replace
from datetime import date

from ...fields import Field
from ...options import Option, OptionError
from ..features import Feature
from ..plan import Plan
from .numbers import around

ORDER = 11
OPTIONS = (
    Option(
        "day_reach",
        "Neighbouring birth dates",
        0,
        "How many days on each side count as partly the same.",
        most=30,
        group="Neighbourhoods",
    ),
)


def days_around(value: str, reach: int) -> list[str]:
    year, month, day = map(int, value.split())
    try:
        return around(date(year, month, day).toordinal(), reach)
    except ValueError:  # one person's records can combine into a day that no calendar has
        return []


def change(plan: Plan, reach: int) -> Plan:
    if not (birthday := plan.feature("birthday")):
        raise OptionError(OPTIONS[0], "Neighbouring birth dates need the whole birth date among the fields.")
    half = birthday.weight / 2
    near = Feature("birth_date", Field.BIRTH_DATE.parts, lambda value: days_around(value, reach), half, 2 * reach + 1)
    return plan.with_feature(replace(birthday, weight=half)).with_feature(near)
