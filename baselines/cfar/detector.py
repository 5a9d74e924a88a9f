"""CFAR clusters, of which forests say what they are and where the object's edges lie."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from radarbench import Boxes, Inputs, RunContext, Samples, Spec
from radarbench.contract import Array
from radarbench.dsp.cfar import Cfar, Method

from ..yolo.nms import suppress
from ..yolo.overlap import iou
from .clusters import Clusters, find_clusters

TREES = 60
BELONGS_FROM_IOU = 0.25
OVERLAP = 0.3
WIDEST_DB = 300


class CfarDetector:
    def __init__(self, spec: Spec, method: Method, pfa: float, guard: int):
        self.spec, self.settings = spec, (method, pfa, guard)
        self.classifier = ExtraTreesClassifier(TREES, min_samples_leaf=3, max_features=0.4)
        self.trimmer = ExtraTreesRegressor(TREES, min_samples_leaf=3, max_features=0.6)
        self.in_db, self.trained = spec.units == "dB", False

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        rows = np.sort(np.random.RandomState(run.seed).permutation(len(train.x))[: run.samples])
        self.in_db |= bool(np.median(train.x[rows[:64]]) < 0)  # no amplitude is below zero
        features, labels, trims = [], [], []
        for seen, (row, clusters) in enumerate(zip(rows, self._clusters(train.x, rows), strict=True), 1):
            run.progress(seen)
            truth = train.y[row][~train.y[row].ignore]
            # A last, empty box for the background, which every cluster overlaps just too little.
            xyxy, names = np.r_[truth.xyxy, np.zeros((1, 4))], np.r_[truth.labels, -1]
            overlap = iou(torch.tensor(clusters.xyxy)[:, None], torch.tensor(xyxy)[None]).numpy()
            overlap[:, -1] = BELONGS_FROM_IOU
            features.append(clusters.features)
            labels.append(names[overlap.argmax(1)])
            trims.append((xyxy[overlap.argmax(1)] - clusters.xyxy) / _sides(clusters.xyxy))
        x, y, trim = map(np.concatenate, (features, labels, trims))
        self.trained = bool((y >= 0).any())
        if not self.trained:
            run.note("No CFAR cluster lies on a training object, so nothing will be detected. Try a higher pfa.")
            return
        for forest, *examples in ((self.classifier, x, y), (self.trimmer, x[y >= 0], trim[y >= 0])):
            forest.set_params(random_state=run.seed, n_jobs=-1).fit(*examples).set_params(n_jobs=None)

    def predict(self, test: Inputs) -> list[Boxes]:
        found = list(self._clusters(test.x, np.arange(len(test.x))))
        x, xyxy = np.concatenate([own.features for own in found]), np.concatenate([own.xyxy for own in found])
        if not self.trained or not len(x):
            return [Boxes([], []) for _ in found]
        scores = np.zeros((len(x), len(self.spec.classes) + 1))
        scores[:, self.classifier.classes_] = self.classifier.predict_proba(x)  # the background's goes last
        xyxy += self.trimmer.predict(x) * _sides(xyxy)
        xyxy[:, 2:] = np.maximum(xyxy[:, 2:], xyxy[:, :2])
        each = (torch.tensor(part)[None].split([len(own.xyxy) for own in found], 1) for part in (xyxy, scores[:, :-1]))
        return [suppress(boxes, own, OVERLAP)[0] for boxes, own in zip(*each, strict=True)]

    def _clusters(self, x: Array, rows: Array) -> Iterator[Clusters]:
        cfar = Cfar(*self.settings)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from pool.map(lambda row: find_clusters(self._power(x[row]), cfar), rows)

    def _power(self, image: Array) -> Array:
        """From dB where the dataset says so or the values show it; else from amplitudes."""
        values = image.mean(0, dtype=np.float32)
        if self.spec.value_range:
            low, high = self.spec.value_range
            values = low + values * (high - low) / 255
        if self.in_db:
            return np.asarray(10 ** (values.clip(-WIDEST_DB, WIDEST_DB) / 10))
        return np.asarray((values + (image.dtype == np.uint8)) ** 2)  # a byte's 0 is a weak echo, not none


def _sides(xyxy: Array) -> Array:
    return np.tile(xyxy[:, 2:] - xyxy[:, :2], 2)
