"""All the scores of a record: overall, by class and by tag, each with its interval."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..contract import Array
from ..data.tags import slices
from ..hashing import digest
from ..records.schema import Metric, Scores
from .bootstrap import Resamples, interval
from .scorer import Scorer

MOST_CLASSES_IN_DETAIL = 50
"""With more, a record holds no confusion matrix, no curves and no resampled scores by class."""


@dataclass(frozen=True)
class Report:
    """With the scores on each resample: `overall` by metric, and `parts` of the ranked metric by `part_name`."""

    scores: Scores
    overall: dict[str, Array]
    parts: dict[str, Array]


def part_name(*names: str) -> str:
    """For a class, or for a tag and its value. Users' names never become the names of files in an archive."""
    return digest(names)[:12]


def class_metric(ranked: str, available: Collection[str]) -> str:
    """The metric of one class that stands for the `ranked` one."""
    return next(name for name in (ranked, "map50", "recall") if name in available)


def report(
    scorer_of: Callable[[Array], Scorer],
    resamples: Resamples,
    classes: Sequence[str],
    tags: Mapping[str, Array],
    ranked: str,
) -> Report:
    """`scorer_of(rows)` scores some of the test samples."""
    scorer = scorer_of(np.arange(len(resamples.group)))
    figures, detailed = resamples.score(scorer), len(classes) <= MOST_CLASSES_IN_DETAIL
    by_class = figures.by_class[class_metric(ranked, figures.by_class)]
    parts = {part_name(name): by_class[1:, label] for label, name in enumerate(classes) if detailed}

    def metrics(values: Mapping[str, Array], group: Array = resamples.group) -> dict[str, Metric]:
        groups = int(np.count_nonzero(np.bincount(group)))
        return {name: _metric(name, own, scorer, groups) for name, own in values.items()}

    def of_slice(tag: str, value: str, rows: Array) -> dict[str, Metric]:
        overall = resamples[rows].score(scorer_of(rows)).overall
        parts[part_name(tag, value)] = overall[ranked][1:]
        return metrics(overall, resamples.group[rows])

    scores = Scores(
        metrics=metrics(figures.overall),
        per_class={
            name: metrics({metric: values[:, label] for metric, values in figures.by_class.items()})
            for label, name in enumerate(classes)
        },
        by_tag={tag: {name: of_slice(tag, name, rows) for name, rows in slices(own)} for tag, own in tags.items()},
        threshold=scorer.threshold,
        confusion=scorer.confusion().tolist() if detailed else None,
        curves={
            sort: {classes[int(n)] if n.isdecimal() else n: curve.round(4).tolist() for n, curve in own.items()}
            for sort, own in (scorer.curves() if detailed else {}).items()
        },
    )
    return Report(scores, {name: values[1:] for name, values in figures.overall.items()}, parts)


def _metric(name: str, values: Array, scorer: Scorer, groups: int) -> Metric:
    """`values` holds the metric on the test set as it is, and then on each resample."""
    if np.isnan(values[0]):
        return Metric(value=None, reason=scorer.why_undefined.get(name, scorer.why_undefined[""]))
    if not (bounds := interval(values[1:], groups)):
        return Metric(value=values[0], reason="one group gives no interval")
    return Metric(value=values[0], low=bounds[0], high=bounds[1])
