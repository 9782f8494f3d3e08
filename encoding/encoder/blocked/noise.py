"""Differentially private block sizes: each block gets max(0, s + Z) fakes, where Z is two-sided geometric.

OpenDP has this distribution, but cannot be seeded, and one file must get the same noise at every upload. So the
distribution is inverted here, in decimal arithmetic, which gives the same digits on every platform.
"""

from decimal import Decimal
from itertools import count

from ..classic.plan import Chance

_BYTES = 16  # of a uniform number


def shift(epsilon: float, delta: float) -> int:
    """s, for counts of which one person changes one. It leaves a chance of at most delta that s + Z is not positive."""
    alpha = Decimal(-epsilon).exp()
    return next(size for size in count() if alpha**size / (1 + alpha) <= Decimal(delta))


def noise(epsilon: float, chance: Chance, block: str) -> int:
    """Z. Another epsilon gets other numbers, since two scalings of the same ones would give them away."""
    drawn = chance.stream(2 * _BYTES, f"noise\x1f{epsilon!r}\x1f{block}")
    uniform = (Decimal(int.from_bytes(half) + 1) / 256**_BYTES for half in (drawn[:_BYTES], drawn[_BYTES:]))
    up, down = (int(each.ln() / Decimal(-epsilon)) for each in uniform)
    return up - down
