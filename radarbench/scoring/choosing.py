"""The scorer that a task's metric calls for."""

from collections.abc import Mapping
from typing import Any

from ..contract import Array
from ..spec import Spec
from .classification import ClassificationScorer
from .detection import DetectionScorer
from .metrics import MISS_RATE
from .miss_rate import LIGHT, MissRateScorer
from .scorer import Scorer


def scorer_for(
    metric: str,
    spec: Spec,
    truth: Any,
    found: Any,
    tags: Mapping[str, Array],
    folds: Array | None = None,
    threshold: float | None = None,
) -> Scorer:
    """For detection, no `threshold` means the best one on these very predictions."""
    if not isinstance(truth, list):
        return ClassificationScorer(truth, found, spec.positive_index, folds)
    if metric.startswith(MISS_RATE):
        return MissRateScorer(truth, found, len(spec.classes), threshold, tags.get(LIGHT))
    return DetectionScorer(truth, found, len(spec.classes), threshold)
