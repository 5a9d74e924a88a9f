"""Detection metrics: COCO's average precision, and precision and recall at a score threshold."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ..contract import Array, Boxes
from .matching import IOU_THRESHOLDS, BoxTable, match
from .scorer import POINTS, Figures, Scorer, mean_of_defined, ratio, sums_by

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
        self.wanted, hit = self.truth[~self.truth.boxes.ignore], partner >= 0
        ranking = np.lexsort((-detections.boxes.scores, detections.boxes.labels))
        self.detections, self.hit, self.excused = detections[ranking], hit[ranking], excused[ranking]
        self.partner = partner[ranking, 0]
        self.threshold: float = self._best_threshold() if threshold is None else threshold

    def weighted(self, weights: Array) -> Figures:
        labels, image = self.detections.boxes.labels, self.detections.image
        wanted = sums_by(weights, self.wanted.image, self.wanted.boxes.labels, self.classes)
        ap = np.full((len(weights), self.classes, len(IOU_THRESHOLDS)), np.nan)
        for label in np.unique(self.wanted.boxes.labels):
            ap[:, label] = self._precisions(np.flatnonzero(labels == label), weights, wanted[:, label]).mean(-1)

        counted = (self.detections.boxes.scores >= self.threshold) & ~self.excused[:, 0]
        claimed, right = (
            sums_by(weights, image[rows], labels[rows], self.classes) for rows in (counted, counted & self.hit[:, 0])
        )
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
        weights, labels = np.ones((1, self.samples)), self.detections.boxes.labels
        present = zip(*np.unique(self.wanted.boxes.labels, return_counts=True), strict=True)
        return {
            "pr": {str(n): self._precisions(np.flatnonzero(labels == n), weights, c[None])[0, 0] for n, c in present}
        }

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
        counted = (self.detections.boxes.scores >= self.threshold) & ~self.excused[:, 0]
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

    def _precisions(self, rows: Array, weights: Array, wanted: Array) -> Array:
        """(weightings, IoU thresholds, recall points) for one class, whose ranked detections are `rows`.

        Precision peaks only at hits. So the detections that are false at every threshold, which are most,
        are summed once into the stretches between the others.
        """
        image, hit, excused = self.detections.image[rows], self.hit[rows], self.excused[rows]
        notable = (hit | excused).any(1)
        stretch = notable.cumsum()[~notable]
        plainly_false = sums_by(weights, image[~notable], stretch, notable.sum() + 1).cumsum(1)[:, :-1]
        weight, needed = weights[:, image[notable]].astype(np.int64, order="C"), _hits_needed(wanted)
        found = np.zeros((len(weights), len(IOU_THRESHOLDS), len(POINTS)))
        for level, (hits, excuses) in enumerate(zip(hit[notable].T, excused[notable].T, strict=True)):
            # Whole numbers along whole rows, which NumPy adds up several times faster than anything else.
            right, counted = (weight.compress(own, 1).cumsum(1) for own in (hits, ~excuses))
            claimed = counted.compress(hits[~excuses], 1) + plainly_false.compress(hits, 1)
            precision = np.c_[right / np.maximum(claimed, 1), np.zeros(len(weights))]  # 0 past the last hit
            envelope = np.maximum.accumulate(precision[:, ::-1], 1)[:, ::-1]
            found[:, level] = np.take_along_axis(envelope, _first_reaching(right, needed), 1)
        return found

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


def _hits_needed(wanted: Array) -> Array:
    """(weightings, 101): the fewest hits at which hits / wanted, in floating point, reaches each recall point."""
    boxes = np.maximum(wanted, 1)[:, None]
    nearest = np.round(POINTS * boxes)
    return np.asarray(nearest + (nearest / boxes < POINTS))


def _first_reaching(totals: Array, needed: Array) -> Array:
    """`searchsorted` row by row. Lifting each row above the one before makes it a single search."""
    row = np.arange(len(totals))[:, None]
    lift = row * (max(totals.max(initial=0), needed.max()) + 1)
    return np.asarray(np.searchsorted((totals + lift).ravel(), needed + lift) - row * totals.shape[1])
