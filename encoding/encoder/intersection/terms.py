"""What two custodians agree to for one exchange, and whose turn each message is.

The first custodian asks, and the second answers. If both are to learn, that answer comes with a question of its own,
and a third message answers it.
"""

from dataclasses import dataclass
from enum import StrEnum

from .. import crypto
from ..documents import Bytes16, Bytes32, Document, statement
from ..errors import EncoderError
from ..keyed.recipes import Recipe, recipes_for
from ..pack import Pack


class Level(StrEnum):
    COUNT = "count"
    IDS = "ids"

    @property
    def label(self) -> str:
        return "How many people are in both files" if self == Level.COUNT else "Which people are in both files"


@dataclass(frozen=True)
class Terms(Document):
    KIND = "terms file"
    REMEDY = "Download it again from the exchange's page."

    id: Bytes16
    number: int
    agreement: Bytes32  # the pack's terms, which cover the project, its epoch, its schema and the cards
    first: str
    second: str
    level: Level
    both_learn: bool
    keys: tuple[str, ...]  # the recipes' names

    @property
    def hash(self) -> bytes:
        return crypto.sha256(statement("exchange", self))

    @property
    def code(self) -> str:
        """What a script consents with. It names this exchange alone, so the site cannot turn it to a later one."""
        return self.hash[:16].hex("-", 4)

    @property
    def messages(self) -> int:
        return 3 if self.both_learn else 2

    def sender(self, message: int) -> str:
        """Messages count from 1."""
        return self.first if message % 2 else self.second

    def reader(self, message: int) -> str:
        return self.sender(message + 1)

    def recipes(self, pack: Pack) -> list[Recipe]:
        """Raises EncoderError unless these are sound terms for the pack's project."""
        if pack.terms != self.agreement:
            raise EncoderError(
                "This exchange is of another project or epoch than the pack. After a new epoch, propose a new one."
            )
        known = {recipe.name: recipe for recipe in recipes_for(pack.schema.parts)}
        parties = {self.first, self.second} & {card.custodian for card in pack.roster}
        if len(parties) < 2 or not 0 < len(self.keys) == len(known.keys() & self.keys):
            raise EncoderError("These terms name custodians or match keys that the project does not have.")
        return [known[name] for name in self.keys]

    def facts(self, first: str, second: str, labels: list[str]) -> dict[str, str]:
        """Given the names of the custodians and of the keys."""
        facts = {
            "Between": f"{first} and {second}",
            "What is learnt": self.level.label,
            "Who learns it": "Both" if self.both_learn else f"{first} alone",
            "People match on": labels[0] if len(labels) == 1 else f"Any of: {'; '.join(labels)}",
            "Also shown": "How many people each file holds, to the other custodian and to the site.",
        }
        if len(labels) > 1:
            facts["Because of several keys"] = _SEVERAL_KEYS[self.level]
        return facts | {"What rests on trust": _TRUST}


_SEVERAL_KEYS = {
    Level.COUNT: (
        "Whoever learns the count also sees how many people agree on one key, on two, and so on. That can give away"
        " a person whose record is far fuller than the rest."
    ),
    Level.IDS: (
        "Whoever learns the ids also sees how many of each person's keys agree. That can hint at what differs in the"
        " other file, such as an address."
    ),
}
_TRUST = (
    "Whoever learns the result must use its real file and an unchanged encoder. Otherwise it can test whether anyone"
    " that it can name is in the other file, even from a count."
)
