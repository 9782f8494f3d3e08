"""Each candidate pair's probability of being a match, with no labels and no threshold to set."""

from collections.abc import Mapping, Sequence
from dataclasses import fields as parts_of
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .housemates import Housemates
from .model import Census, Floats, Labels, Model, Scorer
from .pairs import Candidates, Classified, Decided, Evidence
from .patterns import Patterns, patterns_of
from .rivals import Rivals

SEED = 0
_FITS = 4
_MOST_PATTERNS_TO_FIT = 32_000
_SUREST = 30  # log odds level off here, so that no probability reaches 0 or 1 and rivals' sums keep their precision
_MOST_LABELS = 8_000
# The model's log odds are too sure of themselves, above all against a match, since errors in a record come in bunches.
_MODESTY_AGAINST, _MODESTY_FOR = 0.78, 0.93

Learnt = Mapping[str, NDArray[Any]]


def classify(
    candidates: Candidates,
    decoys: Evidence,
    sizes: Sequence[int],
    fields: Sequence[str],
    decided: Decided | None = None,
) -> Classified:
    """Fits the model, weighs rivals, counts the matches, and starts again from those counts."""
    patterns, (of_candidate, of_decoy) = patterns_of(candidates, decoys)
    contest = _Contest(candidates, patterns, of_candidate, sizes, fields, decided)
    model, files = Model(fields, sizes), len(sizes)
    matches = np.minimum.outer(sizes, sizes) / 2
    census = _census(sizes, matches)[0]
    decoy_counts = np.bincount(of_decoy, minlength=len(patterns))
    pairs = decoy_counts + np.bincount(of_candidate, minlength=len(patterns))
    sample, weights = _sample(pairs / (1 + (model.scorer(census).log_odds(patterns) / 4) ** 2))
    model.count_households(patterns[sample], decoy_counts[sample] * weights, census)

    in_doubt = np.ones(len(candidates))
    for fits in range(_FITS + 1 if len(candidates) else 1):
        census, shifts = _census(sizes, matches)
        if fits:
            counts = np.bincount(of_candidate, in_doubt, len(patterns))
            labels = contest.labels(model.scorer(census), shifts)
            model.fit(patterns[sample], counts[sample] * weights, decoy_counts[sample] * weights, census, labels)
        scorer = model.scorer(census)
        apparent, freedom = contest.weigh(scorer, shifts)
        credence = contest.housemates.credence(np.bincount(of_candidate, apparent, len(patterns)).astype(np.float64))
        probabilities = contest.believed(apparent, credence)
        # Neither a pair whose record has a better partner, nor a match that the guards reject, may shape the next fit.
        in_doubt = freedom * (1 - apparent + probabilities)
        matches = np.bincount(contest.between, probabilities, files * files).reshape(files, files).astype(np.float64)
    return Classified(contest.stated(probabilities), vars(scorer) | {"shifts": shifts, "credence": credence})


def reclassify(
    candidates: Candidates, sizes: Sequence[int], fields: Sequence[str], learnt: Learnt, decided: Decided | None = None
) -> Floats:
    """Scores pairs with what a run learnt. Rivals weigh on each other, so it takes whole connected components."""
    patterns, (of_candidate,) = patterns_of(candidates)
    contest = _Contest(candidates, patterns, of_candidate, sizes, fields, decided)
    return contest.stated(contest.believed(contest.weigh(scorer_of(learnt), learnt["shifts"])[0], learnt["credence"]))


def scorer_of(learnt: Learnt) -> Scorer:
    return Scorer(*(learnt[part.name] for part in parts_of(Scorer)))


class _Contest:
    """The candidates, as they compete with each other."""

    def __init__(
        self,
        candidates: Candidates,
        patterns: Patterns,
        of_candidate: NDArray[np.intp],
        sizes: Sequence[int],
        fields: Sequence[str],
        decided: Decided | None,
    ) -> None:
        first, second, files = candidates.first, candidates.second, len(sizes)
        first_file, second_file = (np.searchsorted(np.cumsum(sizes), rows, "right") for rows in (first, second))
        self._rivals = Rivals(first * files + second_file, second * files + first_file)
        self._patterns, self._of_candidate = patterns, of_candidate
        self.between = first_file * files + second_file
        self.housemates = Housemates(patterns, fields, sizes)
        decided = decided or Decided.none()
        places = np.searchsorted(candidates.keys, decided.keys)
        is_candidate = np.append(candidates.keys, -1)[places] == decided.keys
        self._decided, self._same = places[is_candidate], decided.same[is_candidate]

    def weigh(self, scorer: Scorer, shifts: Floats) -> tuple[Floats, Floats]:
        """Each pair's probability before the guards, and the chance that no rival takes its place."""
        odds = self._odds(scorer, shifts)
        odds[self._decided] = np.exp(np.where(self._same, _SUREST, -_SUREST))
        freedom = self._rivals.freedom(odds)
        return odds * freedom / (1 + odds * freedom), freedom

    def labels(self, scorer: Scorer, shifts: Floats) -> Labels | None:
        """Rivals count as they stood before the review, since that is what made a pair doubtful."""
        if not len(self._decided):
            return None
        some = np.random.default_rng(SEED).permutation(len(self._decided))[:_MOST_LABELS]
        pairs, same, weight = self._decided[some], self._same[some], len(self._decided) / len(some)
        offsets = shifts.take(self.between[pairs]) + np.log(self._rivals.freedom(self._odds(scorer, shifts))[pairs])
        return Labels(self._patterns[self._of_candidate[pairs]], same * weight, ~same * weight, offsets)

    def _odds(self, scorer: Scorer, shifts: Floats) -> Floats:
        log_odds = scorer.log_odds(self._patterns)[self._of_candidate] + shifts.take(self.between)
        return np.asarray(np.exp(_SUREST * np.tanh(log_odds / _SUREST)))

    def believed(self, apparent: Floats, credence: Floats) -> Floats:
        probabilities: Floats = apparent * credence[self.housemates.cells][self._of_candidate]
        probabilities[self._decided] = self._same
        return probabilities

    @staticmethod
    def stated(probabilities: Floats) -> Floats:
        """Calibrated, and without the last digits, which may differ from one processor to another."""
        inside = probabilities.clip(1e-13, 1 - 1e-13)
        odds = (inside / (1 - inside)) ** np.where(inside < 0.5, _MODESTY_AGAINST, _MODESTY_FOR)
        return np.asarray((odds / (1 + odds)).round(9).clip(1e-9, 1 - 1e-9))


def _sample(importance: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Priority sampling: the patterns to fit, mostly common or doubtful ones, and how many each stands for."""
    priority = importance / np.random.default_rng(SEED).random(len(importance))
    bar = np.sort(priority)[-_MOST_PATTERNS_TO_FIT - 1] if len(priority) > _MOST_PATTERNS_TO_FIT else 0
    sample = np.flatnonzero(priority > bar)
    return sample, np.maximum(bar / importance[sample], 1)


def _census(sizes: Sequence[int], matches: NDArray[np.float64]) -> tuple[Census, NDArray[np.float64]]:
    """The counts over all files, and how far each two files' prior log odds lie from those of the whole."""
    unmatched = (np.maximum(np.array(sizes)[:, None] - matches, 0) + 1) * (np.maximum(np.array(sizes) - matches, 0) + 1)
    matches, upper = matches + 0.5, np.triu_indices(len(sizes), min(len(sizes) - 1, 1))  # a lone file has no other
    census = Census(matches[upper].sum(), unmatched[upper].sum())
    return census, np.log(matches / unmatched) - np.log(census.matches / census.unmatched)
