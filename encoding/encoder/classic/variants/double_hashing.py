"""The original way to pick a token's bits. Its patterns are few enough to list (Niedermeyer et al. 2014)."""

from dataclasses import replace

from ...options import Option
from ..bloom import double_hash, one_by_one
from ..plan import Chance, Plan
from ..tokens import Places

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


def _positions(shared: Chance, domain: str, tokens: list[str], counts: list[int], length: int) -> Places:
    key = shared.stream(32, f"double\x1f{domain}")
    return one_by_one(lambda token, count: double_hash((key, key), token.encode(), count, length))(tokens, counts)


def change(plan: Plan, _: str) -> Plan:
    return replace(plan, hashing=_positions)
