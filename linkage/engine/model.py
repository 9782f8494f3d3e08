"""The odds that a pair is a match, learnt without labels by telling candidates from decoys.

Each kind of pair in `kinds` gives a pattern of distances a Fellegi-Sunter score, whose exponential is in proportion to
the number of such pairs with that pattern. Decoys hold only non-matches. Candidates hold the matches, and the same
non-matches at another *level*, one for households and one for the rest:

    candidates / decoys = (matches + level * non-matches) / non-matches

The chance that a pattern shares a tag at all is the same above and below the line, so blocking cancels out. The left
side is observed, and fitting it as a logistic model, by Fisher scoring under Gaussian priors, gives the right side.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from encoding.encoder.kinds import MATCHES, NON_MATCHES

from .errors import LinkageError
from .patterns import GAP, TAG_EDGES, Patterns
from .priors import FEW_TAGS, weight_table

Floats = NDArray[np.float64]

_KINDS = [*MATCHES.values(), *NON_MATCHES.values()]
_FIRST_NON_MATCH = len(MATCHES)
_HOUSEHOLD = np.array([kind.household for kind in NON_MATCHES.values()], np.intp)
_DECOY_RATE = np.array([kind.decoy_rate for kind in NON_MATCHES.values()])
_CHUNK = 1 << 11
_MOST_STEPS = 12
_LONGEST_STEP = 1.5  # in prior standard deviations; a longer one can land by a worse optimum
_SETTLED = 0.5  # a step that gains less log-likelihood than this ends the fit


@dataclass(frozen=True)
class Census:
    """How many pairs there are across the files, before blocking, which sets the prior odds."""

    matches: float
    unmatched: float  # pairs of two records that have no partner


class Model:
    def __init__(self, fields: Sequence[str], sizes: Sequence[int]) -> None:
        self._pairs_within = sum(size * (size - 1) / 2 for size in sizes) + 1
        self._pairs = np.array(
            [kind.share * (sum(sizes) if kind.household else self._pairs_within) for kind in NON_MATCHES.values()]
        )
        self._weights = weight_table(fields)
        same = np.array([[kind.same(name) for name in fields] for kind in _KINDS])
        self._same = np.log(same / (1 - same))
        # The parameters are departures from the priors. Each block has its shape and the root of its prior covariance.
        blocks = {
            "weights": ((len(fields), GAP), _walks(len(fields), GAP)),
            "tags": ((2, len(TAG_EDGES)), _walks(2, len(TAG_EDGES))),
            "same": (same.shape, np.eye(same.size)),
            "shares": (
                (len(_KINDS),),
                np.diag([0, 1] + [0.7 if kind.household else 1 for kind in NON_MATCHES.values()]),
            ),
            "levels": ((2,), np.diag([1, 2])),
            "gaps": ((len(fields),), 3 * np.eye(len(fields))),  # files differ in the fields that they hold
        }
        ends = np.cumsum([len(root) for _, root in blocks.values()])
        self._root = np.zeros((ends[-1], ends[-1]))
        self._blocks: dict[str, tuple[slice, tuple[int, ...]]] = {}
        for (name, (shape, root)), end in zip(blocks.items(), ends, strict=True):
            place = slice(end - len(root), end)
            self._root[place, place], self._blocks[name] = root, (place, shape)
        self._standard = np.zeros(ends[-1])  # the parameters, in prior standard deviations

    def count_households(self, patterns: Patterns, decoys: Floats, census: Census) -> None:
        """Takes how many decoys have each pattern. Files differ widely in their households, and the decoys show how."""
        scores = self._state(self._standard, census).scores(patterns)[_FIRST_NON_MATCH:]
        seen, usual = (_mix(scores)[1] * decoys).sum(axis=1), self._pairs * _DECOY_RATE
        home = _HOUSEHOLD == 1
        expected = (seen[home].sum() + 1) * usual[home] / usual[home].sum()
        # A kind that is expected only once or twice keeps close to its usual part of the whole.
        self._pairs[home] = expected * (seen[home] + 2) / (expected + 2) / _DECOY_RATE[home]

    def scorer(self, census: Census) -> "Scorer":
        return self._state(self._standard, census)

    def fit(self, patterns: Patterns, candidates: Floats, decoys: Floats, census: Census) -> None:
        """Takes how many candidates and decoys have each pattern, and goes on from the last fit."""
        usual_gaps = (candidates[:, None] * (patterns[:, :-1] == GAP)).sum(axis=0) / max(candidates.sum(), 1)
        data = _Data(patterns, candidates, decoys, usual_gaps)
        loss = self._loss(self._standard, data, census)
        for _ in range(_MOST_STEPS):
            # On a busy machine BLAS's threads wait for each other, and take many times as long as one alone.
            with threadpool_limits(1):
                step = self._step(data, census)
            step *= _LONGEST_STEP / np.abs(step).max(initial=_LONGEST_STEP)
            for size in 0.5 ** np.arange(10):
                trial = self._standard - size * step
                if (gain := loss - self._loss(trial, data, census)) > 0:
                    self._standard, loss = trial, loss - gain
                    break
            if not gain > _SETTLED:
                break
        if not np.isfinite(loss):
            raise LinkageError("The match weights could not be estimated from these uploads, so nothing was linked.")

    def _state(self, standard: Floats, census: Census) -> "Scorer":
        values = self._root @ standard
        moved = {name: values[place].reshape(shape) for name, (place, shape) in self._blocks.items()}
        shares = np.log([*(kind.share for kind in MATCHES.values()), *self._pairs / census.matches])
        return Scorer(
            np.exp(self._weights + moved["weights"]),
            1 / (1 + np.exp(-self._same - moved["same"]))[:, :, None],
            FEW_TAGS + moved["tags"][_HOUSEHOLD],
            shares + moved["shares"],
            (np.log(census.unmatched / self._pairs_within) + moved["levels"])[_HOUSEHOLD],
            moved["gaps"],
        )

    def _loss(self, standard: Floats, data: "_Data", census: Census) -> float:
        state, total = self._state(standard, census), standard @ standard / 2
        for chunk in data.chunks():
            ratio = state.log_ratio(chunk)[0]
            total += ((chunk.candidates + chunk.decoys) * np.logaddexp(0, ratio) - chunk.candidates * ratio).sum()
        return float(total)

    def _step(self, data: "_Data", census: Census) -> Floats:
        state, size = self._state(self._standard, census), len(self._standard)
        gradient, information = np.zeros(size), np.zeros((size, size))
        for chunk in data.chunks():
            ratio, slopes = state.slopes(chunk)
            jacobian = np.concatenate([slopes[name].reshape(len(ratio), -1) for name in self._blocks], axis=1)
            chance, pairs = (1 + np.tanh(ratio / 2)) / 2, chunk.candidates + chunk.decoys
            gradient += (pairs * chance - chunk.candidates) @ jacobian
            jacobian *= np.sqrt(pairs * chance * (1 - chance))[:, None]
            information += jacobian.T @ jacobian
        curvature = self._root.T @ information @ self._root + np.eye(size)
        return np.linalg.solve(curvature, self._root.T @ gradient + self._standard).astype(np.float64)


@dataclass(frozen=True)
class _Data:
    patterns: Patterns
    candidates: Floats
    decoys: Floats
    usual_gaps: Floats

    @property
    def gaps(self) -> Floats:
        return np.asarray((self.patterns[:, :-1] == GAP) - self.usual_gaps)

    def chunks(self) -> list["_Data"]:
        cuts = [slice(first, first + _CHUNK) for first in range(0, len(self.patterns), _CHUNK)]
        return [_Data(self.patterns[cut], self.candidates[cut], self.decoys[cut], self.usual_gaps) for cut in cuts]


@dataclass(frozen=True)
class Scorer:
    """The model at one value of its parameters."""

    ratios: Floats  # by field and distance: the exponential of its weight
    same: Floats  # by kind and field
    tags: Floats  # by kind of non-match and number of tags
    shares: Floats  # by kind
    levels: Floats  # by kind of non-match
    gaps: Floats  # by field

    @property
    def factors(self) -> Floats:
        return 1 - self.same + self.same * self.ratios

    def scores(self, patterns: Patterns) -> Floats:
        """By kind and pattern. A gap adds nothing."""
        scores = self.shares + _look_up(np.log(self.factors), patterns).sum(axis=1)
        scores[:, _FIRST_NON_MATCH:] += self.tags.T[patterns[:, -1]]
        return np.ascontiguousarray(scores.T)

    def across(self, scores: Floats) -> Floats:
        return np.concatenate([scores[:_FIRST_NON_MATCH], scores[_FIRST_NON_MATCH:] + self.levels[:, None]])

    def log_odds(self, patterns: Patterns) -> Floats:
        """For a pair in which neither record has another partner."""
        odds = np.empty(len(patterns))
        for first in range(0, len(patterns), _CHUNK):
            scores = self.across(self.scores(patterns[first : first + _CHUNK]))
            odds[first : first + _CHUNK] = _mix(scores[:_FIRST_NON_MATCH])[0] - _mix(scores[_FIRST_NON_MATCH:])[0]
        return odds

    def log_ratio(self, data: _Data) -> tuple[Floats, Floats, Floats]:
        """ln(candidates / decoys) for each pattern, and each kind's part of the two."""
        scores = self.scores(data.patterns)
        candidates, of_candidates = _mix(self.across(scores))
        decoys, of_decoys = _mix(scores[_FIRST_NON_MATCH:])
        return candidates - decoys + (data.gaps * self.gaps).sum(axis=1), of_candidates, of_decoys

    def slopes(self, data: _Data) -> tuple[Floats, dict[str, Floats]]:
        """The log ratio, and its derivatives by pattern for each block of parameters."""
        ratio, of_candidates, of_decoys = self.log_ratio(data)
        patterns, groups = data.patterns, np.eye(2)[_HOUSEHOLD]
        by_kind = of_candidates.T.copy()
        by_kind[:, _FIRST_NON_MATCH:] -= of_decoys.T
        by_weight = _look_up(self.same * self.ratios / self.factors, patterns) @ by_kind[:, :, None]
        by_same = _look_up((self.ratios - 1) * self.same * (1 - self.same) / self.factors, patterns)
        by_tags = by_kind[:, _FIRST_NON_MATCH:] @ groups
        return ratio, {
            "weights": by_weight * (patterns[:, :-1, None] == np.arange(GAP)),
            "tags": by_tags[:, :, None] * (patterns[:, -1, None, None] == np.arange(len(TAG_EDGES))),
            "same": by_same.transpose(0, 2, 1) * by_kind[:, :, None],
            "shares": by_kind,
            "levels": of_candidates[_FIRST_NON_MATCH:].T @ groups,
            "gaps": data.gaps,
        }


def _look_up(table: Floats, patterns: Patterns) -> Floats:
    """From a table by kind, field and distance to its values by pattern, field and kind, with 0 for a gap."""
    kinds, fields, _ = table.shape
    flat = np.pad(table, [(0, 0), (0, 0), (0, 1)]).reshape(kinds, -1).T.copy()
    return flat.take(patterns[:, :-1] + np.arange(fields) * (GAP + 1), axis=0)


def _mix(scores: Floats) -> tuple[Floats, Floats]:
    """The log of the sum of each column's exponentials, and each row's part of that sum."""
    highest = scores.max(axis=0)
    parts = np.exp(scores - highest)
    total = parts.sum(axis=0)
    return highest + np.log(total), parts / total


def _walks(curves: int, length: int) -> Floats:
    """Curves that may shift as a whole, and bend a little from each point to the next."""
    return np.kron(np.eye(curves), np.tri(length) * ([0.4] + [0.35] * (length - 1))).astype(np.float64)
