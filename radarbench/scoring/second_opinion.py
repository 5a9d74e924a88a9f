"""The headline metrics by other people's code: pycocotools and scikit-learn."""

import contextlib
import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..contract import Array, Boxes
from .matching import MOST_DETECTIONS, BoxTable


def by_pycocotools(truth: Sequence[Boxes], found: Sequence[Boxes], classes: int) -> dict[str, float]:
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    def indexed(images: Sequence[Boxes]) -> Any:
        table, coco = BoxTable.of(images).in_order(), COCO()  # in the order in which we break ties
        columns = (table.image, table.boxes.labels, table.boxes.scores, table.boxes.ignore, table.boxes.xyxy)
        rows = enumerate(zip(*(column.tolist() for column in columns), strict=True), 1)  # it takes an id of 0 for none
        coco.dataset = {
            "images": [{"id": number} for number in range(len(images))],
            "categories": [{"id": label} for label in range(classes)],
            "annotations": [
                {"id": number, "image_id": image, "category_id": label, "score": score, "iscrowd": int(ignore)}
                | {"bbox": [x1, y1, x2 - x1, y2 - y1], "area": (x2 - x1) * (y2 - y1)}
                for number, (image, label, score, ignore, (x1, y1, x2, y2)) in rows
            ],
        }
        coco.createIndex()
        return coco

    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(indexed(truth), indexed(found), "bbox")
        evaluation.params.areaRng, evaluation.params.maxDets = [[0, 1e10]], [MOST_DETECTIONS]
        evaluation.evaluate()
        evaluation.accumulate()
    precision = evaluation.eval["precision"]
    if not (precision >= 0).any():
        return {}
    return {"map50": float(precision[0][precision[0] >= 0].mean()), "map50_95": float(precision[precision >= 0].mean())}


def by_scikit_learn(truth: Array, probabilities: Array, folds: Array, positive: int | None) -> dict[str, float]:
    from sklearn import metrics

    labels = range(probabilities.shape[1]) if probabilities.shape[1] > 2 else [1 if positive is None else positive]
    areas = [
        [
            metrics.roc_auc_score(own, probabilities[rows, label])
            for rows in (folds == fold for fold in np.unique(folds))
            if 0 < (own := truth[rows] == label).mean() < 1
        ]
        for label in labels
    ]
    with warnings.catch_warnings(action="ignore"):
        figures = {
            "accuracy": metrics.accuracy_score(truth, probabilities.argmax(1)),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, probabilities.argmax(1)),
        }
    return figures | ({"roc_auc": float(np.mean([np.mean(own) for own in areas if own]))} if any(areas) else {})
