"""The variants of a classic filter. Every module in this folder is one, and nothing else needs to name it."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Protocol, cast

from ...options import Option, Values
from ..plan import Plan


class Variant(Protocol):
    ORDER: int  # tokens in the 10s, the filter's structure and hashing in the 20s, hardenings from 30
    OPTIONS: tuple[Option, ...]  # the variant is off while the first has its default
    change: Callable[..., Plan]  # takes the plan so far, and each option's value


_ALL = sorted(
    (cast(Variant, import_module(f"{__name__}.{module.name}")) for module in iter_modules(__path__)),
    key=lambda variant: variant.ORDER,
)
OPTIONS = tuple(option for variant in _ALL for option in variant.OPTIONS)


def applied(plan: Plan, options: Values) -> Plan:
    for variant in _ALL:
        values = [options[option.name] for option in variant.OPTIONS]
        if values[0] != variant.OPTIONS[0].default:
            plan = variant.change(plan, *values)
    return plan
