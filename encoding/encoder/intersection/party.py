"""One custodian's side of an exchange. Its key file is all that it keeps between turns.

party = Party(custodian, terms)
party.consent()                          # once a person has read `party.facts`
turn = party.receive(file)               # None for the first custodian's first turn
result, reply = party.take(turn, people)
...                                      # keep `party.keys`, and only then:
party.write(sink, turn, reply)
"""

from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from .. import crypto
from ..container import Sink
from ..custodian import Custodian
from ..errors import EncoderError
from ..progress import Progress, silent
from . import blinding
from .messages import Message, read_message, write_message
from .people import People
from .terms import Level, Terms


@dataclass(frozen=True)
class Turn:
    received: int  # the message's number, or 0
    message: Message

    @property
    def brings_result(self) -> bool:
        return self.received > 1

    @property
    def their_people(self) -> int:
        return len(self.message.asked) or len(self.message.held)


@dataclass(frozen=True)
class Result:
    people: int  # of one's own
    records: NDArray[np.intp] | None  # their places in the file; None for a count


class Party:
    def __init__(self, custodian: Custodian, terms: Terms) -> None:
        if not custodian.confirmed:
            raise EncoderError("Compare the safety code with the other custodians, and confirm it, before an exchange.")
        self.keys, self.terms, self._pack = custodian.keys, terms, custodian.pack
        self.recipes = terms.recipes(self._pack)
        if self.keys.custodian not in (terms.first, terms.second):
            raise EncoderError(f"Exchange {terms.number} is between two other custodians.")

    @property
    def facts(self) -> dict[str, str]:
        names = {card.custodian: card.name for card in self._pack.roster}
        labels = [recipe.label for recipe in self.recipes]
        terms = self.terms.facts(names[self.terms.first], names[self.terms.second], labels)
        return {"Exchange": str(self.terms.number), "You act for": names[self.keys.custodian], **terms}

    @property
    def has_consented(self) -> bool:
        """By the key file's own record; the site's word for it does not count."""
        return self.terms.code in self.keys.exchanges

    def consent(self) -> None:
        self.keys = replace(self.keys, exchanges={self.terms.code: (), **self.keys.exchanges})

    def receive(self, file: BinaryIO | None) -> Turn:
        if file:
            return Turn(*read_message(file, self.terms, self._pack, self.keys))
        if self.keys.custodian != self.terms.first:
            raise EncoderError("The other custodian begins this exchange. Your turn needs its message.")
        return Turn(0, Message())

    def take(self, turn: Turn, people: People, progress: Progress = silent) -> tuple[Result | None, Message | None]:
        """What this custodian learns now, and what it sends. Taking a turn again gives the same."""
        if not self.has_consented:
            raise EncoderError(f"You have not agreed to the terms of exchange {self.terms.number}.")
        # The secrets follow from the file too, so that even a key file from a backup never blinds two files alike.
        mark, asking = (self._derive(purpose, people.digest) for purpose in ("mark", "question"))
        if not self._settle(0, mark) or (turn.brings_result and turn.message.answers != mark):
            raise EncoderError(
                "The people in this data file are not those that you began the exchange with. Use that file and its"
                " mapping. If it is gone, close this exchange on the site and propose a new one."
            )
        result, reply = None, Message(mark)
        if turn.brings_result:
            progress("Comparing", 0, 1)
            found = blinding.found(asking, turn.message.returned, turn.message.held)
            records = np.flatnonzero(found[people.of_record]) if self.terms.level == Level.IDS else None
            result = Result(int(found.sum()), records)
        if turn.received == self.terms.messages:
            return result, None
        if turn.received:
            reply = self._answer(reply, turn.message, people, progress)
        if turn.received + 1 < self.terms.messages:
            reply = replace(reply, asked=blinding.ask(asking, people.rows, progress))
        return result, reply

    def write(self, sink: Sink, turn: Turn, reply: Message) -> None:
        write_message(sink, reply, turn.received + 1, self.terms, self._pack, self.keys)

    def _answer(self, reply: Message, question: Message, people: People, progress: Progress) -> Message:
        """Only ever one question: the difference between two counts can name a person."""
        secret = self._derive("answer", people.digest, crypto.sha256(question.asked.tobytes()))
        if not self._settle(1, crypto.sha256(secret)):
            raise EncoderError(
                f"You have already answered another question in exchange {self.terms.number}, and agreed to only one."
                " Tell the other custodian and the coordinator."
            )
        in_order = self.terms.level == Level.IDS
        returned, held = blinding.answer(secret, people.rows, question.asked, in_order=in_order, progress=progress)
        return replace(reply, answers=question.mark, returned=returned, held=held)

    def _settle(self, place: int, mark: bytes) -> bool:
        """Notes a mark in the key file, unless another is in its place: first the file's, then the question's."""
        marks = self.keys.exchanges[self.terms.code]
        if len(marks) == place:
            marks = (*marks, mark)
            self.keys = replace(self.keys, exchanges=self.keys.exchanges | {self.terms.code: marks})
        return marks[place] == mark

    def _derive(self, purpose: str, *context: bytes) -> bytes:
        return self.keys.derive(f"exchange {purpose}", self.terms.hash, *context)
