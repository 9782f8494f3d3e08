"""A data set's privacy budget, in an SQLite file, whose write lock keeps two processes from spending it twice."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Self

from .errors import BudgetError
from .noise import epsilon_of, rho_of

VERSION = 1
_TABLES = (
    "CREATE TABLE IF NOT EXISTS budget (version INTEGER, data_set TEXT, epsilon REAL, delta REAL)",
    "CREATE TABLE IF NOT EXISTS queries (time TEXT, description TEXT, epsilon REAL, rho REAL)",
)


@dataclass(frozen=True)
class Query:
    time: str
    description: str
    epsilon: float
    rho: float


class Ledger:
    """All the queries together stay within (`epsilon`, `delta`)."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        with _transaction(self.path) as database:
            budget = database.execute("SELECT * FROM budget").fetchone()
        if not budget or budget[0] != VERSION:
            raise BudgetError(f"The ledger {self.path} is damaged, or from another version of Veilmatch.")
        self.data_set: str = budget[1]
        self.epsilon: float = budget[2]
        self.delta: float = budget[3]

    @classmethod
    def create(cls, path: str | PathLike[str], data_set: str, *, epsilon: float, delta: float) -> Self:
        """Opens the ledger if it exists. What it has spent stays spent, and its limit can fall but never rise."""
        rho_of(epsilon, delta)
        with _transaction(Path(path), mode="rwc") as database:
            for table in _TABLES:
                database.execute(table)
            if not (held := database.execute("SELECT data_set FROM budget").fetchone()):
                database.execute("INSERT INTO budget VALUES (?, ?, ?, ?)", (VERSION, data_set, epsilon, delta))
            elif held[0] != data_set:
                raise BudgetError(f"The ledger {path} belongs to another data set.")
            database.execute("UPDATE budget SET epsilon = min(epsilon, ?), delta = min(delta, ?)", (epsilon, delta))
        return cls(path)

    @property
    def queries(self) -> list[Query]:
        with _transaction(self.path) as database:
            return [Query(*row) for row in database.execute("SELECT * FROM queries")]

    @property
    def spent(self) -> float:
        """The epsilon of all the queries together, which is less than the sum of theirs."""
        return epsilon_of(sum(query.rho for query in self.queries), self.delta)

    def spend(self, epsilon: float, description: str) -> float:
        """Records a query before it is answered, and returns the rho that it may use."""
        rho = rho_of(epsilon, self.delta)
        with _transaction(self.path) as database:
            limit, delta = database.execute("SELECT epsilon, delta FROM budget").fetchone()
            left = rho_of(limit, delta) - database.execute("SELECT total(rho) FROM queries").fetchone()[0]
            if rho > left:
                most = int(epsilon_of(left, delta) * 1000) / 1000 if left > 0 else 0
                raise BudgetError(
                    f"This query would overspend the limit of epsilon {limit:g}. "
                    + (f"One of epsilon {most:g} would still fit." if most else "The budget is used up.")
                )
            now = datetime.now(UTC).isoformat(timespec="seconds")
            database.execute("INSERT INTO queries VALUES (?, ?, ?, ?)", (now, description, epsilon, rho))
        return rho


@contextmanager
def _transaction(path: Path, mode: str = "rw") -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", 30, uri=True)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database
    except sqlite3.Error as error:
        raise BudgetError(f"Cannot use the ledger {path}: {error}.") from None
