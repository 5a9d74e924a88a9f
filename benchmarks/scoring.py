"""Scoring and intervals, against pycocotools, hotcoco and SciPy."""

import contextlib
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from radarbench.data.detection.reader import Reading, read_images
from radarbench.outside.boxes import read_boxes
from radarbench.scoring.bootstrap import Resamples
from radarbench.scoring.classification import ClassificationScorer
from radarbench.scoring.detection import DetectionScorer

from .measuring import against, call, ours, within

CLASSES, TRUE_BOXES, DETECTIONS = 5, 7, 100


def _files(folder: Path, images: int, models: int = 1) -> list[Path]:
    """The truth, and each model's results: two tries at every true box, and false alarms."""
    random = np.random.RandomState(images)
    true = np.concatenate(
        [random.uniform(0, 500, (images, TRUE_BOXES, 2)), random.uniform(15, 120, (images, TRUE_BOXES, 2))], 2
    )
    labels = random.randint(1, CLASSES + 1, (images, TRUE_BOXES))
    boxes = [
        {"image_id": i + 1, "category_id": int(labels[i, n]), "bbox": true[i, n].round(1).tolist()}
        for i, n in np.ndindex(labels.shape)
    ]
    documents: list[Any] = [
        {
            "info": {},
            "images": [{"id": n + 1, "file_name": f"{n + 1}.png", "width": 640, "height": 640} for n in range(images)],
            "categories": [{"id": n + 1, "name": f"class {n}"} for n in range(CLASSES)],
            "annotations": [
                box | {"id": n, "iscrowd": 0, "area": box["bbox"][2] * box["bbox"][3]} for n, box in enumerate(boxes, 1)
            ],
        }
    ]
    for _ in range(models):
        source, near = np.arange(DETECTIONS) % TRUE_BOXES, np.arange(DETECTIONS) < 2 * TRUE_BOXES
        found = np.abs(true[:, source] + random.normal(size=(images, DETECTIONS, 4)) * np.where(near, 4, 60)[:, None])
        scores = (random.rand(images, DETECTIONS) ** np.where(near, 0.5, 4)).round(5)
        rows = zip(
            np.ndindex(scores.shape), found.reshape(-1, 4).round(2).tolist(), scores.ravel().tolist(), strict=True
        )
        documents.append(
            [
                {"image_id": i + 1, "category_id": int(labels[i, source[n]]), "bbox": b, "score": s}
                for (i, n), b, s in rows
            ]
        )
    for number, document in enumerate(documents):
        (folder / f"{number}.json").write_text(json.dumps(document), "utf-8")
    return [folder / f"{number}.json" for number in range(len(documents))]


def _scorer(truth: Path, results: Path) -> DetectionScorer:
    dataset, claims = read_images(truth, Reading(truth_only=True)), read_boxes(results)
    row_of, every = {alias: row for row, alias in enumerate(dataset.aliases)}, np.arange(len(dataset))
    found = claims.of_rows(dataset, np.array([row_of[name] for name in claims.names]), every, None)
    return DetectionScorer(dataset.y, found, CLASSES, 0.25)


def _evaluated(coco: Any, evaluator: Any, truth: Path, results: Path) -> Any:
    with contextlib.redirect_stdout(io.StringIO()):
        labels = coco(str(truth))
        evaluation = evaluator(labels, labels.loadRes(str(results)), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
    return evaluation


def from_files(folder: Path) -> Iterator[str]:
    import hotcoco
    from pycocotools import coco, cocoeval

    truth, results = _files(folder, 5000)
    own, work = call(lambda: _scorer(truth, results).plain()), "mAP of 5,000 images x 100 detections, from files"
    remark = "; it also scores three size ranges"
    yield against(
        f"{work} (hotcoco)",
        own,
        call(lambda: _evaluated(hotcoco.COCO, hotcoco.COCOeval, truth, results)),
        1 / 1.5,
        remark,
    )
    peer = call(lambda: _evaluated(coco.COCO, cocoeval.COCOeval, truth, results), 1, traced=False)
    yield against(f"{work} (pycocotools)", own, peer, 30, remark)
    yield within(
        "The same as `score`, with intervals and a record",
        ours("score", "--task", "heatmaps", "--data", truth, "--predictions", results, times=1),
    )


def paired_map(folder: Path) -> Iterator[str]:
    import hotcoco

    truth, *results = _files(folder, 1000, models=2)
    scorers, evaluations = (
        [_scorer(truth, own) for own in results],
        [_evaluated(hotcoco.COCO, hotcoco.COCOeval, truth, own) for own in results],
    )
    own = call(
        lambda: [resamples.score(scorer) for resamples in [Resamples.of(np.arange(1000), "0")] for scorer in scorers]
    )
    peer = call(lambda: hotcoco.compare(*evaluations, n_bootstrap=1000), 1, traced=False)
    yield against("1,000 paired replicates of mAP, 1,000 images (`hotcoco.compare`)", own, peer, 10)


def roc_auc(folder: Path) -> Iterator[str]:
    from scipy.stats import bootstrap
    from sklearn.metrics import roc_auc_score

    labels = np.arange(20_000) % 2
    scores = 1 / (1 + np.exp(-np.random.RandomState(2).normal(labels)))
    own = call(
        lambda: Resamples.of(np.arange(20_000), "0").score(ClassificationScorer(labels, np.c_[1 - scores, scores]))
    )
    options = {"n_resamples": 1000, "paired": True, "vectorized": False, "method": "percentile"}
    peer = call(lambda: bootstrap((labels, scores), roc_auc_score, **options), 1, traced=False)
    yield against(
        "1,000 replicates of ROC-AUC, 20,000 samples (SciPy)", own, peer, 30, "; ours gives eight more metrics"
    )


CASES = (from_files, paired_map, roc_auc)
