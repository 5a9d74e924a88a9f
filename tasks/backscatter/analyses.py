"""The paper's studies: how alike the sweeps are, and how much of a sweep is needed."""

from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from radarbench import Dataset, InputError, Study
from radarbench.contract import Array
from radarbench.dsp.arrays import as_complex

from .sweeps import FEWEST_POINTS, step_mhz_of

STEP_FACTORS = (1, 2, 3, 4, 6)
BAND_SHARES = (1, 0.75, 0.5, 0.25, 0.125)


def mean_correlations(study: Study) -> list[dict[str, Any]]:
    """Over pairs of different objects: two sweeps of one object would flatter their class."""
    dataset, labels = _with_empty_scenes(study)
    x = np.array(np.abs(as_complex(dataset.x)) if dataset.spec.is_complex else dataset.x, float)
    x -= x.mean(1, keepdims=True)
    lengths = np.linalg.norm(x, axis=1, keepdims=True)
    varied = lengths[:, 0] > 0
    # With a last column of ones, one product sums the correlations and the other counts the pairs.
    unit = np.c_[x[varied] / lengths[varied], np.ones(varied.sum())]
    group = np.unique(np.where(dataset.groups == "", dataset.ids, dataset.groups)[varied], return_inverse=True)[1]
    classes, label = np.unique(labels[varied], return_inverse=True)
    sums = np.zeros((len(classes), group.max() + 1, unit.shape[1]))
    np.add.at(sums, (label, group), unit)
    rows = []
    for a, b in combinations_with_replacement(range(len(classes)), 2):
        products = sums[a].sum(0) * sums[b].sum(0) - (sums[a] * sums[b]).sum(0)
        mean = float(products[:-1].sum() / products[-1]) if products[-1] else None
        pairs = round(products[-1] / (1 + (a == b)))
        rows.append({"class": str(classes[a]), "with": str(classes[b]), "correlation": mean, "pairs": pairs})
    return [row | {"data": study.provenance} for row in rows]


def _with_empty_scenes(study: Study) -> tuple[Dataset, Array]:
    try:
        dataset = study.samples(question="detection")
    except InputError:  # it has none; any other fault comes up again
        dataset = study.samples()
    return dataset, dataset.tags.get("content", np.array(dataset.spec.classes)[dataset.y])


def accuracy_by_step(study: Study) -> list[dict[str, Any]]:
    step, count = _grid(study)
    return _accuracies(study, "step_mhz", {step * n: -(-count // n) for n in STEP_FACTORS}.items())


def accuracy_by_bandwidth(study: Study) -> list[dict[str, Any]]:
    step, count = _grid(study)
    return _accuracies(study, "bandwidth_mhz", {step * count * s: int(count * s) for s in BAND_SHARES}.items())


def _grid(study: Study) -> tuple[float, int]:
    axes = study.samples().spec.axes
    if not axes or not axes[0].points:
        raise InputError("This data gives no frequencies, so its step and bandwidth cannot be varied.")
    return step_mhz_of(1e9 * np.array(axes[0].points)), len(axes[0].points)


def _accuracies(study: Study, setting: str, choices: Iterable[tuple[float, int]]) -> list[dict[str, Any]]:
    rows = []
    for number, (value, points) in enumerate(choice for choice in choices if choice[1] >= FEWEST_POINTS):
        row = study.scores("cnn1d", **({setting: round(value, 6)} if number else {}))
        accuracy = row.metrics["accuracy"]
        rows.append(
            {setting: round(value, 6), "points": points, "model": row.newest.model.label}
            | {"accuracy": accuracy.value, "low": accuracy.low, "high": accuracy.high}
            | {"seeds": len(row.records), "data": study.provenance}
        )
    return rows
