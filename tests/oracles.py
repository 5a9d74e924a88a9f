"""Independent implementations to check against."""

import contextlib
import gzip
import io
import json
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from radarbench import Boxes


def coco_ap(truth, found, classes):
    """pycocotools' (IoU thresholds, classes) average precision, NaN for a class without true boxes.

    Rows go in by image, class and box, which is how the scorer breaks ties.
    """

    def dataset(images):
        rows = sorted(
            (image, label, *xyxy, score, ignore)
            for image, boxes in enumerate(images)
            for xyxy, label, score, ignore in zip(
                *(part.tolist() for part in (boxes.xyxy, boxes.labels, boxes.scores, boxes.ignore)), strict=True
            )
        )
        coco = COCO()
        coco.dataset = {
            "images": [{"id": number} for number in range(len(images))],
            "categories": [{"id": label} for label in range(classes)],
            "annotations": [
                {"id": number, "image_id": image, "category_id": label, "score": score, "iscrowd": int(ignore)}
                | {"bbox": [x1, y1, x2 - x1, y2 - y1], "area": (x2 - x1) * (y2 - y1)}
                for number, (image, label, x1, y1, x2, y2, score, ignore) in enumerate(rows, 1)
            ],
        }
        coco.createIndex()
        return coco

    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(dataset(truth), dataset(found), "bbox")
        evaluation.params.areaRng, evaluation.params.maxDets = [[0, 1e10]], [100]
        evaluation.evaluate()
        evaluation.accumulate()
    precision = evaluation.eval["precision"][..., 0, 0]
    return np.where(precision < 0, np.nan, precision).mean(1)


def stored_predictions(record):
    return json.loads(gzip.decompress((Path(record["path"]) / "predictions.json.gz").read_bytes()))


def assert_coco_agrees(record, dataset):
    """Score a record's stored predictions again, with pycocotools."""
    stored = stored_predictions(record)
    sample, xyxy, label, score = (np.array(stored[name]) for name in ("sample", "xyxy", "label", "score"))
    found = [Boxes(xyxy[sample == n], label[sample == n], score[sample == n]) for n in range(len(stored["samples"]))]
    truth = dict(zip(dataset.ids, dataset.y, strict=True))
    ap = coco_ap([truth[name] for name in stored["samples"]], found, len(dataset.spec.classes))
    gaps = (
        np.nanmean(ap[0]) - record["metrics"]["map50"]["value"],
        np.nanmean(ap) - record["metrics"]["map50_95"]["value"],
    )
    assert np.abs(gaps).max() < 1e-9
    return gaps
