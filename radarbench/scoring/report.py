"""All the scores of a record: overall, by class and by tag, each with its interval."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from ..contract import Array
from ..records.schema import Metric, Scores
from .bootstrap import Resamples, interval
from .classification import ClassificationScorer
from .detection import DetectionScorer
from .scorer import Scorer

MOST_TAG_VALUES = 12


def report(
    scorer_of: Callable[[Array], Scorer],
    resamples: Resamples,
    classes: Sequence[str],
    tags: Mapping[str, Array],
) -> tuple[Scores, dict[str, Array]]:
    """The scores, and the overall metrics on each resample. `scorer_of(rows)` scores some of the test samples."""
    scorer = scorer_of(np.arange(len(resamples.group)))
    figures = resamples.score(scorer)

    def metrics(values: Mapping[str, Array], group: Array = resamples.group) -> dict[str, Metric]:
        return {name: _metric(name, own, scorer, len(np.unique(group))) for name, own in values.items()}

    def of_slice(rows: Array) -> dict[str, Metric]:
        return metrics(resamples[rows].score(scorer_of(rows)).overall, resamples.group[rows])

    plain = np.ones((1, scorer.samples))
    scores = Scores(
        metrics=metrics(figures.overall),
        per_class={
            name: metrics({metric: values[:, label] for metric, values in figures.by_class.items()})
            for label, name in enumerate(classes)
        },
        by_tag={tag: {name: of_slice(rows) for name, rows in _slices(values)} for tag, values in tags.items()},
        threshold=scorer.threshold if isinstance(scorer, DetectionScorer) else None,
        confusion=scorer.confusion(plain)[0].tolist() if isinstance(scorer, ClassificationScorer) else None,
    )
    return scores, {name: values[1:] for name, values in figures.overall.items()}


def _metric(name: str, values: Array, scorer: Scorer, groups: int) -> Metric:
    """`values` holds the metric on the test set as it is, and then on each resample."""
    if np.isnan(values[0]):
        return Metric(value=None, reason=scorer.why_undefined.get(name, scorer.why_undefined[""]))
    if groups < 2 or not (bounds := interval(values[1:])):
        return Metric(value=values[0], reason="one group gives no interval")
    return Metric(value=values[0], low=bounds[0], high=bounds[1])


def _slices(values: Array) -> Iterator[tuple[str, Array]]:
    """The rows with each value of a tag; of many numbers, each quarter; of many names, the commonest."""
    numeric = values.dtype.kind in "fiu"
    known = values[np.isfinite(values)] if numeric else values
    distinct, counts = np.unique(known, return_counts=True)
    if numeric and len(distinct) > MOST_TAG_VALUES:
        edges = np.unique(np.quantile(known, np.linspace(0, 1, 5), method="nearest"))
        for low, high in pairwise(edges):
            within = (values >= low) & ((values < high) | (values == edges[-1]) & (high == edges[-1]))
            yield f"{low:.4g} to {high:.4g}", np.flatnonzero(within)
    else:
        for value in np.sort(distinct[np.argsort(-counts, kind="stable")[:MOST_TAG_VALUES]]):
            yield f"{value:g}" if numeric else str(value), np.flatnonzero(values == value)
