"""Records gathered into boards and rows, and the rows ranked."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..records.schema import Metric, Record
from ..records.store import read_resamples
from ..scoring.bootstrap import interval_over_seeds


@dataclass(frozen=True)
class Row:
    """A model with one set of settings and one version of its code, over its seeds.

    Attributes:
        records: The newest for each seed.
        metrics: Means over the seeds.
        unranked: Why the row stands beside the ranking, or "".
    """

    records: list[Record]
    metrics: dict[str, Metric]
    published: bool
    unranked: str
    rank: int | None = None

    @property
    def newest(self) -> Record:
        return max(self.records, key=lambda record: record.provenance.created)


@dataclass(frozen=True)
class Ranking:
    """One board: its ranked rows, best first, and then the others."""

    rows: list[Row]

    @property
    def example(self) -> Record:
        """A record, for what all of them share."""
        return self.rows[0].newest


def rank(own: Sequence[Record], published: Sequence[Record] = ()) -> list[Ranking]:
    """The boards that these records fall on, by dataset and budget."""
    public = {record.id for record in published}
    records = sorted([*published, *own], key=lambda record: record.provenance.created)
    boards = [_ranking(board, public) for board in _grouped(records, lambda record: record.board.id)]
    return sorted(boards, key=lambda b: (b.example.dataset.name, b.example.board.budget.samples, b.example.board.id))


def _ranking(records: list[Record], public: set[str]) -> Ranking:
    newest_code = {record.model.identity: record.model.code for record in records}
    metric = records[0].board.rank_by
    rows = []
    for same in _grouped(records, lambda record: (record.model.identity, record.model.code)):
        by_seed = sorted({record.seed: record for record in same}.values(), key=lambda record: record.seed)
        metrics = {name: _over_seeds(by_seed, name) for name in same[-1].metrics}
        reasons = {
            "older code": same[-1].model.code != newest_code[same[-1].model.identity],
            "pretrained": same[-1].model.pretrained,
            "over budget": any((r.training.samples_seen or 0) > r.board.budget.samples for r in by_seed),
            "no score": metrics[metric].value is None,
        }
        unranked = ", ".join(reason for reason, holds in reasons.items() if holds)
        rows.append(Row(by_seed, metrics, all(record.id in public for record in by_seed), unranked))

    def score(row: Row) -> float:
        return row.metrics[metric].value or 0.0

    rows.sort(key=lambda row: (bool(row.unranked), -score(row), row.newest.model.label))
    ranked = [score(row) for row in rows if not row.unranked]
    return Ranking([row if row.unranked else replace(row, rank=1 + ranked.index(score(row))) for row in rows])


def _over_seeds(records: list[Record], name: str) -> Metric:
    each = [record.metrics.get(name, Metric(value=None)) for record in records]
    if len(each) == 1 or any(metric.value is None for metric in each):
        return min(each, key=lambda metric: metric.value is not None)
    values = np.array([metric.value for metric in each])
    resampled = np.array([read_resamples(record, name) for record in records])
    low, high = interval_over_seeds(values, resampled, records[0].board.split.test_groups) or (None, None)
    return Metric(value=values.mean(), low=low, high=high)


def _grouped(records: Iterable[Record], key: Callable[[Record], Hashable]) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return list(groups.values())
