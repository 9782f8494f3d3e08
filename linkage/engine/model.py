"""The odds that a pair is a match, learnt without labels by telling candidates from decoys.

Each kind of pair in `kinds` gives a pattern of distances a Fellegi-Sunter score, whose exponential is in proportion to
the number of such pairs with that pattern. Decoys hold only non-matches. Candidates hold the matches, and the same
non-matches at another *level*, one for households and one for the rest:

    candidates / decoys = (matches + level * non-matches) / non-matches

The chance that a pattern shares a tag at all is the same above and below the line, so blocking cancels out. The left
side is observed, and fitting it as a logistic model, by Fisher scoring under Gaussian priors, gives the right side.

Reviewed pairs add the likelihood of their decisions, given their patterns. It is conditional, so it does not matter
that the doubtful patterns were the ones chosen for review.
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
# Until the matches' errors are learnt, a free level would pass off those with a wrong birth date as namesake parents.
_FITS_WITH_HOUSEHOLDS_HELD = 2


@dataclass(frozen=True)
class Census:
    """How many pairs there are across the files, before blocking, which sets the prior odds."""

    matches: float
    unmatched: float  # pairs of two records that have no partner


@dataclass(frozen=True)
class Labels:
    """Reviewed pairs, each as its pattern and its weight for and against a match."""

    patterns: Patterns
    same: Floats
    different: Floats
    offsets: Floats  # what the pair's files and rivals add to its log odds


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
        self._fits = 0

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

    def fit(
        self, patterns: Patterns, candidates: Floats, decoys: Floats, census: Census, labels: Labels | None = None
    ) -> None:
        """Takes how many candidates and decoys have each pattern, and goes on from the last fit."""
        usual_gaps = (candidates[:, None] * (patterns[:, :-1] == GAP)).sum(axis=0) / max(candidates.sum(), 1)
        data = _Data(patterns, candidates, decoys, np.zeros(len(patterns)), usual_gaps).chunks()
        if labels:
            data += _Data(labels.patterns, labels.same, labels.different, labels.offsets, None).chunks()
        self._fits += 1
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

    def _loss(self, standard: Floats, data: list["_Data"], census: Census) -> float:
        state, total = self._state(standard, census), standard @ standard / 2
        for chunk in data:
            ratio = state.log_ratio(chunk)[0]
            total += ((chunk.above + chunk.below) * np.logaddexp(0, ratio) - chunk.above * ratio).sum()
        return float(total)

    def _step(self, data: list["_Data"], census: Census) -> Floats:
        state, size = self._state(self._standard, census), len(self._standard)
        gradient, information = np.zeros(size), np.zeros((size, size))
        for chunk in data:
            ratio, slopes = state.slopes(chunk)
            jacobian = np.concatenate([slopes[name].reshape(len(ratio), -1) for name in self._blocks], axis=1)
            chance, pairs = (1 + np.tanh(ratio / 2)) / 2, chunk.above + chunk.below
            gradient += (pairs * chance - chunk.above) @ jacobian
            jacobian *= np.sqrt(pairs * chance * (1 - chance))[:, None]
            information += jacobian.T @ jacobian
        curvature = self._root.T @ information @ self._root + np.eye(size)
        if self._fits <= _FITS_WITH_HOUSEHOLDS_HELD:
            level = self._blocks["levels"][0].stop - 1
            curvature[level, level] += 1e12
        return np.linalg.solve(curvature, self._root.T @ gradient + self._standard).astype(np.float64)


@dataclass(frozen=True)
class _Data:
    """The two sides of a ratio, by pattern: candidates and decoys, or else decisions for and against."""

    patterns: Patterns
    above: Floats
    below: Floats
    offsets: Floats
    usual_gaps: Floats | None  # None for decisions

    @property
    def gaps(self) -> Floats:
        gaps = self.patterns[:, :-1] == GAP
        return np.zeros(gaps.shape) if self.usual_gaps is None else np.asarray(gaps - self.usual_gaps)

    def chunks(self) -> list["_Data"]:
        cuts = [slice(first, first + _CHUNK) for first in range(0, len(self.patterns), _CHUNK)]
        return [
            _Data(self.patterns[at], self.above[at], self.below[at], self.offsets[at], self.usual_gaps) for at in cuts
        ]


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

    @property
    def weights(self) -> Floats:
        """By field, in bits: what equal and unrelated values say for a match against strangers."""
        matching = _mix(self.shares[:_FIRST_NON_MATCH, None])[1][:, :, None]
        ends = self.factors[:, :, [0, -1]]
        return np.asarray(np.log2((matching * ends[:_FIRST_NON_MATCH]).sum(axis=0) / ends[_FIRST_NON_MATCH]))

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
        """ln(above / below) for each pattern, and its derivatives by each kind's score and by each kind's level."""
        scores = self.scores(data.patterns)
        across, by_kind = self.across(scores), np.zeros_like(scores)
        if data.usual_gaps is None:
            above, by_kind[:_FIRST_NON_MATCH] = _mix(across[:_FIRST_NON_MATCH])
            below, parts = _mix(across[_FIRST_NON_MATCH:])
            by_level = -parts
        else:
            above, by_kind[:] = _mix(across)
            below, parts = _mix(scores[_FIRST_NON_MATCH:])
            by_level = by_kind[_FIRST_NON_MATCH:].copy()
        by_kind[_FIRST_NON_MATCH:] -= parts
        return above - below + data.offsets + (data.gaps * self.gaps).sum(axis=1), by_kind.T.copy(), by_level.T

    def slopes(self, data: _Data) -> tuple[Floats, dict[str, Floats]]:
        """The log ratio, and its derivatives by pattern for each block of parameters."""
        ratio, by_kind, by_level = self.log_ratio(data)
        patterns, groups = data.patterns, np.eye(2)[_HOUSEHOLD]
        by_weight = _look_up(self.same * self.ratios / self.factors, patterns) @ by_kind[:, :, None]
        by_same = _look_up((self.ratios - 1) * self.same * (1 - self.same) / self.factors, patterns)
        by_tags = by_kind[:, _FIRST_NON_MATCH:] @ groups
        return ratio, {
            "weights": by_weight * (patterns[:, :-1, None] == np.arange(GAP)),
            "tags": by_tags[:, :, None] * (patterns[:, -1, None, None] == np.arange(len(TAG_EDGES))),
            "same": by_same.transpose(0, 2, 1) * by_kind[:, :, None],
            "shares": by_kind,
            "levels": by_level @ groups,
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
