"""Frequency alignment: the commonest encoding is taken for the commonest value, and so on down."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import Places, totals
from .guesses import Attempt, Guesses
from .tokens import Tokens

Bits = NDArray[np.bool_]

_MOST_DECODED = 1_000


@dataclass(frozen=True)
class Repeated:
    """A part of a row in which equal values show. Encodings and values are numbered from 1, and 0 is missing."""

    encodings: Places  # by person
    values: Places  # by row of the register
    filters: NDArray[np.uint64] | None = None  # by person, if the part is a filter
    tokens: Tokens | None = None  # what such a filter holds of each row of the register


def attack(parts: Sequence[Repeated], true_names: Places) -> Attempt:
    """`true_names` only scores the values that were recognised."""
    learnt, claimed, right = [], 0, 0
    for part in parts:
        value_of = _recognise(part)
        learnt.append(value_of[part.encodings])
        fits = np.where(true_names >= 0, np.where(part.values[true_names] == learnt[-1], 1, -1), 0)
        claimed += int(np.count_nonzero(value_of >= 0))
        right += int(np.count_nonzero(totals(part.encodings, fits, len(value_of)) > 0))
    guesses = Guesses.of_only_fits(np.array(learnt), np.array([part.values for part in parts]))
    return Attempt("Frequency alignment", guesses, clues=(claimed, right))


def _recognise(part: Repeated) -> Places:
    """The value behind each encoding, or -1."""
    value_of = np.full(int(part.encodings.max()) + 1, -1, np.intp)
    (encodings, counts), (values, listed) = _by_frequency(part.encodings), _by_frequency(part.values)
    aligned = min(untied(counts), untied(listed))
    if aligned and part.filters is not None and part.tokens is not None:
        held = _holders(part.encodings)[encodings[:_MOST_DECODED]]
        filters = np.unpackbits(part.filters[held].view(np.uint8), axis=1).view(np.bool_)
        tokens = part.tokens.of(_holders(part.values)[values[:_MOST_DECODED]])
        fit = survivors(filters, tokens, possible_tokens(filters[:aligned], tokens[:aligned]))
        only = np.flatnonzero(fit.sum(axis=1) == 1)
        value_of[encodings[only]] = values[fit[only].argmax(axis=1)]
    value_of[encodings[:aligned]] = values[:aligned]
    return value_of


def untied(counts: Places) -> int:
    """How many of these falling counts come before the first tie. A value that never repeats is never recognised."""
    return int(np.argmax(np.append(counts <= np.append(counts[1:], 1), True)))


def possible_tokens(filters: Bits, tokens: Bits) -> Bits:
    """By position: the tokens of the aligned values with a 1 there, less those of the values with a 0 there."""
    return _meet(filters.T, tokens) & ~_meet(~filters.T, tokens)


def survivors(filters: Bits, tokens: Bits, possible: Bits) -> Bits:
    """By filter and value: whether the value has a possible token for each of the filter's 1-bits that has any."""
    return ~_meet(filters & possible.any(axis=1), ~_meet(possible, tokens.T))


def _meet(left: Bits, right: Bits) -> Bits:
    return np.asarray(left.astype(np.float32) @ right.astype(np.float32) > 0)


def _by_frequency(codes: Places) -> tuple[Places, Places]:
    counts = np.bincount(codes, minlength=1)[1:]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return order + 1, counts[order]


def _holders(codes: Places) -> Places:
    holder = np.zeros(int(codes.max()) + 1, np.intp)
    holder[codes] = np.arange(len(codes))
    return holder
