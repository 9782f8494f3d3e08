"""The original way to pick a token's bits. Its patterns are few enough to list (Niedermeyer et al. 2014)."""

from dataclasses import replace

from ...options import Option
from ..bloom import double_hash
from ..plan import Chance, Plan

ORDER = 21
OPTIONS = (
    Option(
        "hashing",
        "Hashing",
        "random",
        choices={"random": "Random hashing", "double": "Double hashing: broken, and only for comparison"},
        group="Filter",
    ),
)


def _positions(shared: Chance, token: tuple[str, str, str], count: int, length: int) -> list[int]:
    domain, salt, text = token
    key = shared.take(32, "double", domain, salt)
    return double_hash((key, key), text.encode(), count, length)


def change(plan: Plan, _: str) -> Plan:
    return replace(plan, hashing=_positions)
