"""A row: one model with one set of settings and one version of its code, over its seeds."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..contract import Array
from ..records.marks import Level
from ..records.schema import Metric, Record
from ..scoring.bootstrap import interval_over_seeds
from ..scoring.comparison import Side
from ..scoring.metrics import sign

LAST_PART = 0.25
STILL_RISING = 0.02
"""A model is flagged if its validation score gained this much over the `LAST_PART` of its training."""


@dataclass
class Row:
    """The fields from `rank` on are set by its board, and only for ranked rows.

    Attributes:
        records: The newest for each seed.
        resamples: For each of them, its metrics on the test set's resamples.
        unranked: Why the row stands beside the ranking, or "".
        ranks: The best and the worst rank that the evidence leaves open.
        trails: Whether it is distinguishable from the leader.
        frontier: Whether no other row is both as cheap and as good.
        gain: Of a `step+model` row over the plain model.
    """

    records: list[Record]
    resamples: list[Mapping[str, Array]] = field(repr=False)
    published: bool = False
    checked: Level = "self-reported"
    unranked: str = ""
    rank: int | None = None
    ranks: tuple[int, int] | None = None
    trails: bool | None = None
    frontier: bool | None = None
    gain: Metric | None = None

    @cached_property
    def newest(self) -> Record:
        return max(self.records, key=lambda record: record.provenance.created)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """Means over the seeds."""
        return {name: self.metric(name) for name in self.newest.metrics}

    @cached_property
    def merit(self) -> float:
        """The ranked metric, signed so that higher is better."""
        metric = self.newest.board.rank_by
        values = self.side(metric).values
        return -np.inf if np.isnan(values).any() else sign(metric) * float(values.mean())

    @property
    def rising(self) -> bool:
        metric, gains = self.newest.board.rank_by, []
        for curve in (curve for record in self.records for curve in record.training.curves):
            points = [
                (p.get("samples") or n, sign(metric) * v)
                for n, p in enumerate(curve, 1)
                if (v := p.get(metric)) is not None
            ]
            if earlier := [score for seen, score in points if seen <= (1 - LAST_PART) * points[-1][0]]:
                gains.append(points[-1][1] - max(earlier))
        return bool(gains and np.mean(gains) > STILL_RISING)

    def side(self, metric: str) -> Side:
        values = np.array([record.metrics.get(metric, Metric(value=None)).value for record in self.records], float)
        return Side(
            values, np.array([own.get(metric, np.nan * own[self.newest.board.rank_by]) for own in self.resamples])
        )

    def metric(self, name: str) -> Metric:
        each = [record.metrics.get(name, Metric(value=None)) for record in self.records]
        if len(each) == 1 or any(metric.value is None for metric in each):
            return min(each, key=lambda metric: metric.value is not None)
        side = self.side(name)
        low, high = interval_over_seeds(side.values, side.resampled, self.newest.board.split.test_groups) or (
            None,
            None,
        )
        return Metric(value=side.values.mean(), low=low, high=high)


def row_key(record: Record) -> Hashable:
    return record.board.id, record.model.identity, record.model.code


def one_for_each_seed(records: Iterable[Record]) -> list[Record]:
    """The newest, whatever its score."""
    by_seed = {record.seed: record for record in sorted(records, key=lambda r: (r.provenance.created, r.id))}
    return [by_seed[seed] for seed in sorted(by_seed)]


def grouped(records: Iterable[Record], key: Callable[[Record], Hashable]) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return list(groups.values())
