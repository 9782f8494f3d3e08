"""Commutative encryption of match keys on P-256, by OpenMined's PSI. A secret is any 32 random bytes."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import EncoderError
from ..progress import Progress
from .messages import POINT, Points

try:
    import private_set_intersection.python as psi
except ImportError:
    raise EncoderError(
        "Set intersection needs one more package. Install it with: pip install openmined-psi==2.0.6"
    ) from None

Rows = Sequence[tuple[str, ...]]

_STEP = 2000  # people; the library cannot be interrupted within a call


def ask(secret: bytes, rows: Rows, progress: Progress) -> Points:
    client = psi.client.CreateFromKey(_scalar(secret), True)

    def blind(some: slice) -> Iterable[bytes]:
        return list(client.CreateRequest(_filled(secret, rows, some)).encrypted_elements)

    return _in_steps("Blinding", len(rows), blind, progress)


def answer(secret: bytes, rows: Rows, asked: Points, *, in_order: bool, progress: Progress) -> tuple[Points, Points]:
    """The points to return, and one's own.

    Sorting blinded points shuffles them. The library can do that only to all keys at once, and then keys are counted
    instead of people. So each person's keys stay together here, and for a count the people are shuffled too.
    """
    server = psi.server.CreateFromKey(_scalar(secret), True)

    def blind_again(some: slice) -> Iterable[bytes]:
        request = psi.Request(reveal_intersection=True, encrypted_elements=_listed(asked[some]))
        return list(server.ProcessRequest(request).encrypted_elements)

    def blind(some: slice) -> Iterable[bytes]:
        # The raw list has no false positives, and so takes no notice of a rate or of the question's size.
        setup = server.CreateSetupMessage(0.0, 1, _filled(secret, rows, some), psi.DataStructure.RAW)
        return list(setup.raw.encrypted_elements)

    returned = np.sort(_in_steps("Answering", len(asked), blind_again, progress), axis=1)
    held = _in_steps("Blinding", len(rows), blind, progress)
    held.reshape(-1).sort()
    return returned if in_order else returned[np.argsort(returned[:, 0])], held


def found(secret: bytes, returned: Points, held: Points) -> NDArray[np.bool_]:
    """For each row of `returned`, whether the other side holds any of its keys."""
    setup, response = psi.ServerSetup(), psi.Response(encrypted_elements=_listed(returned))
    setup.raw.encrypted_elements.extend(_listed(held))
    hits = np.zeros(returned.shape, np.bool_)
    hits.flat[psi.client.CreateFromKey(_scalar(secret), True).GetIntersection(setup, response)] = True
    return np.asarray(hits.any(axis=1))


def _scalar(secret: bytes) -> bytes:
    """The library refuses a key that is not below the group's order, as 248 bits always are."""
    return secret[:31]


def _filled(secret: bytes, rows: Rows, some: slice) -> list[str]:
    """A missing key becomes one that nobody else can have, so that gaps do not show."""
    filler = secret.hex()
    return [
        key or f"{filler} {person} {column}"
        for person, row in enumerate(rows[some], some.start)
        for column, key in enumerate(row)
    ]


def _in_steps(stage: str, people: int, work: Callable[[slice], Iterable[bytes]], progress: Progress) -> Points:
    points = bytearray()
    for start in range(0, people, _STEP):
        progress(stage, start, people)
        points += b"".join(work(slice(start, start + _STEP)))
    return np.frombuffer(points, POINT).reshape(people, -1)


def _listed(points: Points) -> list[bytes]:
    """`tolist` alone would drop a point's closing zeros."""
    return list(points.reshape(-1).view(f"V{POINT.itemsize}").tolist())
