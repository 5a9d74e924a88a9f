"""Classification metrics, equal to scikit-learn's."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from ..contract import Array
from .scorer import POINTS, Figures, Scorer, Tally, first_reaching, mean_of_defined, ratio, running_sum

FALSE_ALARM_RATES = {"pd_at_1pct": 0.01, "pd_at_5pct": 0.05, "pd_at_10pct": 0.1}


class ClassificationScorer(Scorer):
    """Scores (samples, classes) probabilities by their arg-max, and by their ranking for ROC-AUC.

    Precision, recall and F1 are macro means over the classes that are true or predicted at least once,
    with 0 for an undefined one. ROC-AUC is the macro mean of each class against the rest. With two classes
    there is also the detection probability: the highest point of the ROC curve within a false-alarm rate.

    Args:
        positive: Of two classes, the one that precision, recall and F1 are about. It is the one to be
            detected, which is otherwise the second.
        folds: (samples,) the fold that predicted each. ROC-AUC is the mean over folds: pooled, it is biased
            low, because each fold's model leans against the classes that its test split is rich in.
    """

    why_undefined: ClassVar = {
        **dict.fromkeys(("roc_auc", *FALSE_ALARM_RATES), "the samples are all of one class"),
        "precision": "the class is never predicted",
        "": "the class never occurs",
    }

    def __init__(self, truth: Array, probabilities: Array, positive: int | None = None, folds: Array | None = None):
        self.truth, self.probabilities, self.positive = truth, probabilities, positive
        self.samples, self.classes = probabilities.shape
        self.detected = None if self.classes > 2 else 1 if positive is None else positive
        folds = np.zeros(self.samples, int) if folds is None else folds
        self._contests = {
            n: [Contest(np.flatnonzero(folds == fold), probabilities[:, n], truth == n) for fold in np.unique(folds)]
            for n in (range(self.classes) if self.detected is None else [self.detected])
        }
        cell = truth * self.classes + probabilities.argmax(1)
        self._cells = Tally(np.arange(self.samples), cell, self.samples, self.classes**2)

    def confusion(self) -> Array:
        return np.asarray(self._confusion(np.ones((1, self.samples), int))[0], int)

    def curves(self) -> dict[str, dict[str, Array]]:
        rates, weights = {str(rate): rate for rate in POINTS}, np.ones((1, self.samples), int)
        roc = {str(n): np.concatenate([*self._ranking(weights, n, rates).values()])[1:] for n in self._contests}
        return {"roc": {label: curve for label, curve in roc.items() if np.isfinite(curve).all()}}

    def errors(self) -> Array:
        return np.asarray(1 - self.probabilities[np.arange(self.samples), self.truth])

    def _confusion(self, weights: Array) -> Array:
        """(weightings, true class, predicted class)."""
        return self._cells(weights).reshape(-1, self.classes, self.classes)

    def weighted(self, weights: Array) -> Figures:
        confusion, detected = self._confusion(weights), self.detected
        right, true, claimed = confusion.diagonal(0, 1, 2), confusion.sum(2), confusion.sum(1)
        ranking = [self._ranking(weights, n, FALSE_ALARM_RATES if n == detected else {}) for n in self._contests]
        auc = np.broadcast_to(np.stack([own.pop("roc_auc") for own in ranking], -1), right.shape)
        by_class = {
            "precision": ratio(right, claimed),
            "recall": ratio(right, true),
            "f1": ratio(2 * right, true + claimed),
        }
        overall = {
            "balanced_accuracy": mean_of_defined(by_class["recall"]),
            "accuracy": ratio(right.sum(1), true.sum(1)),
            "roc_auc": mean_of_defined(auc),
        }
        for name, values in by_class.items():
            macro = ratio(np.nansum(values, 1), (true + claimed > 0).sum(1))
            overall[name] = macro if self.positive is None else values[:, self.positive]
        return Figures(overall | ranking[0], {"roc_auc": auc, **by_class})

    def _ranking(self, weights: Array, label: int, rates: Mapping[str, float]) -> dict[str, Array]:
        """For one class against the rest: ROC-AUC, and the detection probability at these false-alarm rates."""
        by_fold = [contest.figures(weights, [*rates.values()]) for contest in self._contests[label]]
        return dict(zip(["roc_auc", *rates], mean_of_defined(np.stack(by_fold, -1)), strict=True))


class Contest:
    """The samples `rows` by rising score, parted into a class's `own` and the others."""

    def __init__(self, rows: Array, scores: Array, own: Array):
        order = rows[np.argsort(scores[rows])]
        self.own, self.other = order[own[order]], order[~own[order]]
        own, other = scores[self.own], scores[self.other]
        lower, not_higher = (np.searchsorted(other, own, side) for side in ("left", "right"))
        self.beaten = [lower] if (lower == not_higher).all() else [lower, not_higher]
        self.lost = np.r_[0, np.searchsorted(own, other, "right")]

    def figures(self, weights: Array, rates: Sequence[float]) -> Array:
        found, below = weights.take(self.own, 1), running_sum(weights.take(self.other, 1))
        # The chance that a sample of the class outscores one of another, a tie counting half.
        figures = [np.mean([np.einsum("ij,ij->i", found, below.take(own, 1)) for own in self.beaten], 0)]
        if rates:
            # So many of the others must stay below the threshold, and with them whatever scores no higher.
            barred = first_reaching(below, np.ceil(np.outer(below[:, -1], 1 - np.array(rates)) - 1e-9).astype(int))
            missed = running_sum(found)
            figures += list((missed[:, -1] - np.take_along_axis(missed, self.lost[barred], 1).T) * below[:, -1])
        return ratio(np.array(figures), found.sum(1) * below[:, -1])
