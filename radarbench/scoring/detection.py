"""Detection metrics: COCO's average precision, and precision and recall at a score threshold."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ..contract import Array, Boxes
from .matching import IOU_THRESHOLDS, BoxTable, match
from .precision import Ranked
from .scorer import Figures, Scorer, Tally, mean_of_defined, ratio

USUAL_THRESHOLD = 0.25


class DetectionScorer(Scorer):
    """Matches once; every weighting then only reweights the matches.

    Equal scores rank by the order of the images, then by box. Classes without true boxes are left out of
    every mean, as in COCO.

    Args:
        threshold: The lowest score that counts for precision, recall and F1. By default, the one at which
            F1 is highest, which is fit for a validation split only.
    """

    why_undefined: ClassVar = {
        "precision": "there are no true boxes, or no detections above the threshold",
        "": "there are no true boxes",
    }

    def __init__(self, truth: Sequence[Boxes], found: Sequence[Boxes], classes: int, threshold: float | None = None):
        self.samples, self.classes = len(truth), classes
        self.truth, detections = BoxTable.of(truth).in_order(), BoxTable.of(found).best(classes)
        partner, excused = match(self.truth, detections, classes)
        self.wanted = self.truth[~self.truth.boxes.ignore]
        ranking = np.lexsort((-detections.boxes.scores, detections.boxes.labels.astype(np.uint16)))
        self.detections, self.hit, self.excused = (
            detections[ranking],
            (partner >= 0).take(ranking, 0),
            excused.take(ranking, 0),
        )
        self.partner = partner[ranking, 0]
        self.threshold: float = self._best_threshold() if threshold is None else threshold

        labels, image = self.detections.boxes.labels, self.detections.image
        spans = {n: slice(*np.searchsorted(labels, [n, n + 1])) for n in np.unique(self.wanted.boxes.labels)}
        self._by_class = {
            n: Ranked(image[own], self.hit[own], self.excused[own], self.samples) for n, own in spans.items()
        }
        self._counted = (self.detections.boxes.scores >= self.threshold) & ~self.excused[:, 0]
        self._tallies = [Tally(self.wanted.image, self.wanted.boxes.labels, self.samples, classes)] + [
            Tally(image[rows], labels[rows], self.samples, classes)
            for rows in (self._counted, self._counted & self.hit[:, 0])
        ]

    def weighted(self, weights: Array) -> Figures:
        wanted, claimed, right = (tally(weights) for tally in self._tallies)
        ap = np.full((len(weights), self.classes, len(IOU_THRESHOLDS)), np.nan)
        for label, ranked in self._by_class.items():
            ap[:, label] = ranked.precisions(weights, wanted[:, label]).mean(-1)
        by_class = {
            "map50": ap[..., 0],
            "map50_95": ap.mean(-1),
            "precision": ratio(right, claimed),
            "recall": ratio(right, wanted),
            "f1": ratio(2 * right, claimed + wanted),
        }
        by_class = {name: np.where(wanted > 0, values, np.nan) for name, values in by_class.items()}
        return Figures({name: mean_of_defined(values) for name, values in by_class.items()}, by_class)

    def curves(self) -> dict[str, dict[str, Array]]:
        weights = np.ones((1, self.samples))
        present = zip(*np.unique(self.wanted.boxes.labels, return_counts=True), strict=True)
        return {"pr": {str(n): self._by_class[n].precisions(weights, count[None])[0, 0] for n, count in present}}

    def confusion(self) -> Array:
        """At IoU 0.5 and the threshold. What is left over is matched across classes; the background comes last."""
        cells = self._outcomes()[1:] * [[self.classes + 1], [1]]
        return np.bincount(cells.sum(0), minlength=(self.classes + 1) ** 2).reshape(self.classes + 1, -1)

    def errors(self) -> Array:
        """Boxes missed, invented or given the wrong class."""
        image, true, predicted = self._outcomes()
        return np.bincount(image, true != predicted, self.samples)

    def _outcomes(self) -> Array:
        """The image, true class and predicted class of each match, false alarm and miss: (3, outcomes)."""
        counted = self._counted
        right, found = self.detections[counted & self.hit[:, 0]], self.detections[counted & ~self.hit[:, 0]]
        truth = self.truth[~self.truth.boxes.ignore & ~np.isin(np.arange(len(self.truth.image)), self.partner[counted])]
        found = found[np.lexsort((-found.boxes.scores, found.image))]
        blind = (BoxTable(table.image, Boxes(table.boxes.xyxy, 0 * table.image)) for table in (truth, found))
        partner = match(next(blind), next(blind), 1, IOU_THRESHOLDS[:1])[0][:, 0]
        missed = truth[~np.isin(np.arange(len(truth.image)), partner)]
        return np.hstack(
            [
                [right.image, right.boxes.labels, right.boxes.labels],
                [found.image, np.append(truth.boxes.labels, self.classes)[partner], found.boxes.labels],
                [missed.image, missed.boxes.labels, 0 * missed.image + self.classes],
            ]
        )

    def _best_threshold(self) -> float:
        """The score at which the class mean of F1, at IoU 0.5, is highest."""
        scores, labels = self.detections.boxes.scores, self.detections.boxes.labels
        options = np.unique(scores[self.hit[:, 0]])
        if not len(options):
            return USUAL_THRESHOLD
        f1 = np.zeros(len(options))
        for label, wanted in zip(*np.unique(self.wanted.boxes.labels, return_counts=True), strict=True):
            rows = (labels == label) & ~self.excused[:, 0]
            claimed = np.searchsorted(-scores[rows], -options, "right")
            f1 += 2 * np.r_[0, self.hit[rows, 0].cumsum()][claimed] / (claimed + wanted)
        # Any threshold down to the next lower score does as well here; halfway leaves a margin for new data.
        best = options[f1.argmax()]
        return float(best + scores[scores < best].max(initial=0)) / 2
