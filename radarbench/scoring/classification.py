"""Classification metrics, equal to scikit-learn's."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ..contract import Array
from .scorer import POINTS, Figures, Scorer, mean_of_defined, ratio, running_sum, sums_by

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
        self.folds = np.zeros(self.samples, int) if folds is None else folds
        self.detected = None if self.classes > 2 else 1 if positive is None else positive

    def confusion(self) -> Array:
        return np.asarray(self._confusion(np.ones((1, self.samples)))[0], int)

    def curves(self) -> dict[str, dict[str, Array]]:
        rates, weights = {str(rate): rate for rate in POINTS}, np.ones((1, self.samples))
        labels = range(self.classes) if self.detected is None else [self.detected]
        roc = {str(n): np.concatenate([*self._ranking(weights, n, rates).values()])[1:] for n in labels}
        return {"roc": {label: curve for label, curve in roc.items() if np.isfinite(curve).all()}}

    def errors(self) -> Array:
        return np.asarray(1 - self.probabilities[np.arange(self.samples), self.truth])

    def _confusion(self, weights: Array) -> Array:
        """(weightings, true class, predicted class)."""
        cell = self.truth * self.classes + self.probabilities.argmax(1)
        return sums_by(weights, np.arange(self.samples), cell, self.classes**2).reshape(-1, *[self.classes] * 2)

    def weighted(self, weights: Array) -> Figures:
        confusion, detected = self._confusion(weights), self.detected
        right, true, claimed = confusion.diagonal(0, 1, 2), confusion.sum(2), confusion.sum(1)
        ranking = [self._ranking(weights, n, FALSE_ALARM_RATES if n == detected else {}) for n in range(self.classes)]
        auc = np.stack([own.pop("roc_auc") for own in ranking], -1)
        by_class = {
            "precision": ratio(right, claimed),
            "recall": ratio(right, true),
            "f1": ratio(2 * right, true + claimed),
        }
        overall = {
            "balanced_accuracy": mean_of_defined(by_class["recall"]),
            "accuracy": ratio(right.sum(1), true.sum(1)),
            "roc_auc": mean_of_defined(auc) if detected is None else auc[:, detected],
        }
        for name, values in by_class.items():
            macro = ratio(np.nansum(values, 1), (true + claimed > 0).sum(1))
            overall[name] = macro if self.positive is None else values[:, self.positive]
        return Figures(overall | ranking[detected or 0], {"roc_auc": auc, **by_class})

    def _ranking(self, weights: Array, label: int, rates: Mapping[str, float]) -> dict[str, Array]:
        """For one class against the rest: ROC-AUC, and the detection probability at these false-alarm rates."""
        scores, by_sample, by_fold = self.probabilities[:, label], weights.T, []
        order = np.argsort(scores)
        for fold in np.unique(self.folds):
            rows = order[self.folds[order] == fold]
            own, other = rows[self.truth[rows] == label], rows[self.truth[rows] != label]
            found, below = by_sample[own], running_sum(by_sample[other])
            pairs = found.sum(0, float) * below[-1]
            # The chance that a sample of the class outscores one of another, a tie counting half.
            lower, not_higher = (np.searchsorted(scores[other], scores[own], side) for side in ("left", "right"))
            outscored = below[lower] if (lower == not_higher).all() else (below[lower] + below[not_higher]) / 2
            figures = [np.einsum("ij,ij->j", found, outscored, dtype=float)]
            if rates:
                # So many of the others must stay below the threshold, and with them whatever scores no higher.
                barred = [(below < (1 - rate) * below[-1].astype(float) - 1e-9).sum(0) for rate in rates.values()]
                lost = np.r_[0, np.searchsorted(scores[own], scores[other], "right")][barred]
                missed = running_sum(found).astype(float)
                figures += list((missed[-1] - np.take_along_axis(missed, lost, 0)) * below[-1])
            by_fold.append(ratio(np.array(figures), pairs))
        return dict(zip(["roc_auc", *rates], mean_of_defined(np.stack(by_fold, -1)), strict=True))
