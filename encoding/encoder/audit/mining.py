"""Pattern mining: bits that are often set together are one common token. It works though every filter is unique."""

import heapq
from itertools import count

import numpy as np
from numpy.typing import NDArray

from ..progress import Progress
from .arrays import Places
from .guesses import Attempt, Guesses
from .tokens import Tokens

Bits = NDArray[np.bool_]

_SAMPLE, _LOOKED_AT = 20_000, 4_096  # records in all, and filters of one part
_MOST_TOKENS, _MOST_TURNS, _STARTS = 24, 50, 32
_FEWEST_POSITIONS, _FEWEST_FILTERS, _LEAST_LEAD = 5, 200, 0.01


def attack(filters: NDArray[np.uint64], tokens: Tokens, true_names: Places, progress: Progress) -> Attempt:
    """Takes each person's filter. `true_names` only scores the tokens that were found."""
    random = np.random.default_rng(0)
    sample = np.unpackbits(filters[random.permutation(len(filters))[:_SAMPLE]].view(np.uint8), axis=1).view(np.bool_)
    found = mine(sample, tokens.of(random.permutation(tokens.size)[:_SAMPLE]), progress)
    seen, listed = np.zeros((len(found), len(filters)), np.int8), np.zeros((len(found), tokens.size), np.int8)
    for place, (token, positions) in enumerate(found.items()):
        mask = np.packbits(positions).view(np.uint64)
        seen[place], listed[place] = (filters & mask == mask).all(axis=1), tokens.holders(token)
    claims, facts = seen[:, true_names >= 0], listed[:, true_names[true_names >= 0]]
    right = int(np.count_nonzero((claims & facts).sum(axis=1) > 0.8 * (claims | facts).sum(axis=1)))
    return Attempt("Pattern mining", Guesses.of_only_fits(seen, listed), clues=(len(found), right))


def mine(filters: Bits, tokens: Bits, progress: Progress) -> dict[int, Bits]:
    """The positions of each token found. A find splits both the filters and the register, the largest part first."""
    found: dict[int, Bits] = {}
    free, spent, turns = np.ones(filters.shape[1], np.bool_), np.zeros(tokens.shape[1], np.bool_), count()
    parts = [(-len(filters), next(turns), np.arange(len(filters)), np.arange(len(tokens)))]
    for turn in range(_MOST_TURNS):
        progress("Mining patterns", turn, _MOST_TURNS)
        if not parts or len(found) == _MOST_TOKENS or np.count_nonzero(~spent) < 2:
            break
        _, _, rows, names = part = heapq.heappop(parts)
        if len(rows) < _FEWEST_FILTERS or not len(names):
            continue
        shares = np.where(spent, -1, tokens[names].mean(axis=0))
        token, runner_up = np.argsort(-shares, kind="stable")[:2].tolist()
        between = (shares[token] + shares[runner_up]) / 2
        is_tied = shares[token] - shares[runner_up] <= _LEAST_LEAD * between
        if is_tied and parts:
            continue
        positions = np.zeros_like(free)
        positions[free] = _largest_set(filters[rows[:_LOOKED_AT]][:, free], between * (1 - 5 * _LEAST_LEAD * is_tied))
        is_found = np.count_nonzero(positions) >= _FEWEST_POSITIONS
        if is_found and not is_tied:
            found[token], has = positions, filters[rows][:, positions].all(axis=1)
            for side in (True, False):
                split = rows[has == side]
                heapq.heappush(parts, (-len(split), next(turns), split, names[tokens[names, token] == side]))
        elif parts:
            continue
        else:  # with no other part to try, the token is given up
            heapq.heappush(parts, part)
        spent[token], free = True, free & ~(positions & is_found)
    return found


def _largest_set(filters: Bits, share: float) -> Bits:
    """The most positions that are all 1 in that share of the filters. Ties go to the higher support."""
    least, chosen = share * len(filters), np.zeros(filters.shape[1], np.bool_)
    common = np.flatnonzero(filters.sum(axis=0) >= least)
    if len(common) < _FEWEST_POSITIONS:
        return chosen
    ones = filters[:, common].astype(np.float32)
    together = ones.T @ ones
    surprise = (together - np.outer(together.diagonal(), together.diagonal()) / len(ones)) * (together >= least)
    np.fill_diagonal(surprise, 0)
    columns = np.packbits(np.pad(filters[:, common], [(0, -len(ones) % 64), (0, 0)]), axis=0).T.copy().view(np.uint64)
    best: tuple[int, int] = (0, 0)
    for start in np.argsort(-surprise.max(axis=1))[:_STARTS]:
        holders, rival = columns[start], surprise[start].argmax()
        while np.bitwise_count(holders & columns[rival]).sum() >= least:
            holders = holders & columns[rival]
            support = np.bitwise_count(columns & holders).sum(axis=1)
            held = support == support.max()
            if (size := (int(held.sum()), int(support.max()))) > best:
                best, chosen[common] = size, held
            if held.all():
                break
            rival = np.where(held, 0, support).argmax()
            if held[rival]:
                break
    return chosen
