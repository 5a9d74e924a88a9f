"""`leaderboard`: the boards of a task, from the published records and the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import registry
from ..errors import unknown
from ..records.store import RunName, Store
from .ranking import Ranking, rank

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class BoardQuery:
    """Which boards and rows to show. `like` is a run on the wanted board."""

    task: str
    dataset: str | None = None
    budget: str | None = None
    like: RunName | None = None
    models: Sequence[str] = ()


def find_boards(query: BoardQuery, store: Store) -> list[Ranking]:
    own, published = ([r for r in place.records() if r.task == query.task] for place in (store, Store.published()))
    boards = rank(own, published)
    if not boards:
        registry.tasks.get(query.task)  # a mistyped task is an error; a plugin's records need no plugin
        return []
    every = [record for board in boards for row in board.rows for record in row.records]
    datasets = {r.dataset.name for r in every}
    budgets = {r.board.budget.name for r in every}
    models = {name for r in every for name in (r.model.name, r.model.label)}
    for what, names, known in (
        ("dataset", [query.dataset], datasets),
        ("budget", [query.budget], budgets),
        ("model", query.models, models),
    ):
        for name in filter(None, names):
            if name not in known:
                raise unknown(f"{what} among the {query.task} records:", name, known)
    board_id = store.find(query.like).board.id if query.like else None
    chosen = []
    for board in boards:
        records = [record for row in board.rows for record in row.records]
        rows = [
            row
            for row in board.rows
            if not query.models or {row.newest.model.name, row.newest.model.label} & {*query.models}
        ]
        wanted = (
            query.dataset in (None, *(record.dataset.name for record in records))
            and query.budget in (None, *(record.board.budget.name for record in records))
            and board_id in (None, board.example.board.id)
        )
        chosen += [Ranking(rows)] if rows and wanted else []
    return chosen


def as_rows(boards: Sequence[Ranking]) -> list[dict[str, Any]]:
    """A flat dictionary for each row of each board."""
    return [
        {
            "board": (record := row.newest).board.id,
            "dataset": record.dataset.name,
            "dataset_params": record.dataset.params,
            "simulated": record.dataset.simulated,
            "split": record.board.split.mode,
            "budget": record.board.budget.name,
            "input_shape": list(record.dataset.spec.shape),
            "rank": row.rank,
            "model": record.model.label,
            "seeds": len(row.records),
            **{
                name + suffix: value
                for name, metric in row.metrics.items()
                for suffix, value in (("", metric.value), ("_low", metric.low), ("_high", metric.high))
            },
            "params": record.cost.params,
            "bflops": record.cost.bflops,
            "published": row.published,
            "unranked": row.unranked or None,
            "runs": [each.id for each in row.records],
        }
        for board in boards
        for row in board.rows
    ]


def leaderboard(
    task: str,
    *,
    dataset: str | None = None,
    budget: str | None = None,
    like: RunName | None = None,
    models: Sequence[str] = (),
    runs: str | Path | None = None,
) -> "pd.DataFrame":
    """A row for each model on each of the task's boards. Ranks hold only among rows with the same `board`."""
    import pandas as pd

    return pd.DataFrame(as_rows(find_boards(BoardQuery(task, dataset, budget, like, models), Store(runs))))
