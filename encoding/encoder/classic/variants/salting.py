"""Salting: a stable field enters every token's hash, so that a token's bits differ from group to group."""

from dataclasses import replace

from ...fields import Field
from ...options import Option, OptionError
from ..plan import Plan

ORDER = 30
OPTIONS = (
    Option(
        "salt",
        "Salt",
        "none",
        "An error or a gap in this field loses the link.",
        {"none": "None", "birth_year": "Birth year", "birth_date": "Birth date", "sex": "Sex"},
        group="Hardenings",
    ),
)


def change(plan: Plan, field: str) -> Plan:
    parts = Field(field).parts
    if not {part for each in plan.features for part in each.parts}.issuperset(parts):
        raise OptionError(OPTIONS[0], "The salt must be among the fields.")
    return replace(plan, salt=parts)
