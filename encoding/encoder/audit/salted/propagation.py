"""Belief propagation: pairs that share a person support each other's names.

One pair fits many of the register's, and never tells which of its two people is which. A chain of pairs may fit only
one. Beliefs are kept for a list of names for each person, and as one lump for all other names. The lists start from
each person's most telling pair, and grow along the chains.
"""

import numpy as np
from numpy.typing import NDArray

from ...progress import Progress
from ..arrays import Floats, Places, best_of_each, components, find, runs, totals
from ..guesses import Guesses
from .expected import Expected
from .likelihood import Likelihood

_WEIGHED, _LISTED = 400_000_000, 12_000_000  # for all the people together: pairs looked at, and names kept
_FEWEST_WEIGHED, _FEWEST_LISTED, _MOST_LISTED = 5_000, 200, 4_000
_BATCH = 400_000  # listed names in hand at a time
_GROWTHS, _ROUNDS = 4, 3
_WORTH_LISTING = 1e-3


def propagate(ends: Places, expected: Expected, likelihood: Likelihood, progress: Progress) -> Guesses:
    """Takes the two persons of each sighting."""
    degrees = np.bincount(ends.ravel())
    chained = np.flatnonzero((degrees[ends] > 1).any(axis=0))
    chain = components(len(degrees), ends[:, chained])[ends[0, chained]]
    chained, chain = chained[np.argsort(chain, kind="stable")], np.sort(chain)
    hubs = max(int(np.count_nonzero(degrees > 1)), 1)
    weighed = max(_WEIGHED // hubs, _FEWEST_WEIGHED)
    listed = min(max(_LISTED // hubs, _FEWEST_LISTED), _MOST_LISTED)
    batch_of = np.searchsorted(chain, chain) // max(2 * _BATCH // listed, 1)  # a chain stays in one batch
    neighbours, found = _Neighbours(expected), list[Guesses]()
    for sightings in np.split(chained, np.flatnonzero(np.diff(batch_of)) + 1) if len(chained) else ():
        progress("Following chains of pairs", sum(len(each.persons) for each in found), int((degrees > 0).sum()))
        chains = _Chains(ends[:, sightings], sightings, neighbours, likelihood)
        chains.start(weighed, listed)
        found.append(chains.settle())
    return Guesses.joined(found)


class _Neighbours:
    """The expected pairs by name."""

    def __init__(self, expected: Expected) -> None:
        self.size, self.ends = expected.size, expected.ends
        order = np.argsort(expected.ends.ravel(), kind="stable")
        self.pairs, self.others = order % max(len(expected), 1), expected.ends[::-1].ravel()[order]
        self.counts = np.bincount(expected.ends.ravel(), minlength=self.size)
        self.starts = np.cumsum(self.counts) - self.counts


class _Chains:
    """A *state* is a person with a name from its list. A *message* is what one end of a sighting says of one state.

    A *link* is an expected pair that could be the sighting. It carries belief from the far end's name to a message.
    Messages and beliefs are ratios to an even chance for all names.
    """

    def __init__(self, ends: Places, sightings: Places, neighbours: _Neighbours, likelihood: Likelihood) -> None:
        self._neighbours, self._likelihood, self._size = neighbours, likelihood, neighbours.size
        self._persons, self._person = np.unique(ends.T.ravel(), return_inverse=True)  # by end; end ^ 1 is the far one
        self._sighting = np.repeat(sightings, 2)
        self._listed, self._support = (np.repeat(each, 2) for each in likelihood.listed(sightings))
        self._unlisted = likelihood.unlisted[self._sighting]
        self._ends_by_person, self._degrees = np.argsort(self._person), np.bincount(self._person)
        self._states = np.empty(0, np.int64)  # person * size + name
        self._message_end, self._message_state, self._link_message = np.empty((3, 0), np.intp)
        self._link_target, self._link_weight = np.empty(0, np.int64), np.empty(0)

    def start(self, weighed: int, listed: int) -> None:
        telling = best_of_each(self._person, -self._support * (1 + self._unlisted / (self._listed + 1e-300)))
        states = []
        for end in telling[self._degrees > 1].tolist():
            pairs, weights, others = self._likelihood.likeliest(int(self._sighting[end]), weighed)
            self._listed[[end, end ^ 1]] = total = weights.sum() + others
            best = np.flatnonzero(weights > 1e-5 * total)
            if len(best) > listed // 2:
                best = best[np.argpartition(-weights[best], listed // 2)[: listed // 2]]
            states.append(np.int64(self._person[end]) * self._size + self._neighbours.ends[:, pairs[best]].ravel())
        self._add(np.concatenate(states))

    def _add(self, states: NDArray[np.int64]) -> None:
        states = np.sort(states)
        states = states[np.diff(states, prepend=-1) > 0]
        persons, names = (each.astype(np.intp) for each in np.divmod(states, self._size))
        state, places = runs((np.cumsum(self._degrees) - self._degrees)[persons], self._degrees[persons])
        end, near = self._ends_by_person[places], self._neighbours
        message, places = runs(near.starts[names[state]], near.counts[names[state]])
        weights = self._likelihood.of(self._sighting[end][message], near.pairs[places]) / 2  # either way round
        kept = np.flatnonzero(weights * self._size > 0.02 * self._unlisted[end][message])
        message, far_names = message[kept], near.others[places[kept]]
        far_persons = self._person[end[message] ^ 1].astype(np.int64)
        self._link_target = np.append(self._link_target, far_persons * self._size + far_names)
        self._link_weight = np.append(self._link_weight, weights[kept])
        self._link_message = np.append(self._link_message, message + len(self._message_end))
        self._message_end = np.append(self._message_end, end)
        self._message_state = np.append(self._message_state, state + len(self._states))
        self._states = np.append(self._states, states)

    def settle(self) -> Guesses:
        for _ in range(_GROWTHS):
            wanted = self._believe()[1]
            if not len(wanted):
                break
            self._add(wanted)
        persons, names = (each.astype(np.intp) for each in np.divmod(self._states, self._size))
        chances = self._believe()[0]
        likely = np.flatnonzero(chances > _WORTH_LISTING)
        best = likely[best_of_each(persons[likely], chances[likely])]
        return Guesses(self._persons[persons[best]], names[best], chances[best])

    def _believe(self) -> tuple[Floats, NDArray[np.int64]]:
        """Each state's chance, and the states that are on no list but have become likely."""
        size, ends, people = self._size, len(self._person), len(self._persons)
        end, state, link, weight = self._message_end, self._message_state, self._link_message, self._link_weight
        person, far = (self._states // size).astype(np.intp), np.arange(ends) ^ 1
        link_end, keys = end[link], end.astype(np.int64) * size + self._states[state] % size
        order = np.argsort(keys)
        source = find(keys[order], (link_end ^ 1).astype(np.int64) * size + self._link_target % size)
        off_list, source = source < 0, np.where(source < 0, len(end) + (link_end ^ 1), order[source])
        # The weight of the pairs that have neither name on a list.
        uncovered = self._listed - totals(link_end, weight, ends) - totals(link_end, weight * off_list, ends)[far]
        uncovered = uncovered.clip(min=0)

        # What each end is told by the person's other sightings: of each state, and last of the names on no list.
        told = np.ones(len(end) + ends)
        for _ in range(_ROUNDS + 1):
            messages = self._unlisted[end] + size * totals(link, weight * told[source], len(end))
            carried = weight * told[link]
            lumps = self._unlisted + (totals(link_end, carried * off_list, ends) + uncovered * told[len(end) :])[far]
            ratios = messages / lumps[end]
            beliefs = np.exp(totals(state, np.log(ratios), len(person)).clip(max=200))
            without = beliefs[state] / ratios
            rest = 1 + totals(end, without, ends) / size
            told = np.concatenate([without / rest[end], 1 / rest])
        total = size + totals(person, beliefs, people)
        chances = beliefs / total[person]
        link_chances = chances[state[link]] * size * weight * told[source] / messages[link]
        return chances, self._link_target[off_list & (link_chances > _WORTH_LISTING)]
