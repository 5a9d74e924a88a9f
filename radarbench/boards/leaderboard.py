"""`leaderboard`: the boards of a task, from the published records and the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import registry
from ..errors import unknown
from ..records.marks import Marks
from ..records.store import RunName, Store
from .formats import render
from .ranking import Ranking, conditions, rank, shared_test
from .tables import Table, as_rows, board_table, report_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class BoardQuery:
    """Which boards and rows to show. `like` is a run on the wanted board; `across` joins those of one test set."""

    task: str
    dataset: str | None = None
    budget: str | None = None
    like: RunName | None = None
    models: Sequence[str] = ()
    across: bool = False


def all_boards(store: Store | None, task: str | None = None) -> list[Ranking]:
    """Of the published records, and of those in `store`."""
    stores = [*Store.published(), *filter(None, [store])]
    found = [[record for record in each.records() if task in (None, record.task)] for each in stores]
    public = {record.id for records in found[: len(Store.published())] for record in records}
    boards = rank({record.id: record for records in found for record in records}.values(), public, Marks(stores))
    return [replace(board, verdicts=[*board.verdicts, *_if_alone(board, boards)]) for board in boards]


def find_boards(query: BoardQuery, store: Store) -> list[Ranking]:
    if not (boards := all_boards(store, query.task)):
        registry.tasks.get(query.task)  # a mistyped task is an error; a plugin's records need no plugin
        return []
    every = [record for board in boards for record in board.records]
    for what, names, known in (
        ("dataset", [query.dataset], {name for r in every for name in (r.dataset.name, r.dataset.label)}),
        ("budget", [query.budget], {r.board.budget.name for r in every}),
        ("model", query.models, {name for r in every for name in (r.model.name, r.model.label)}),
    ):
        for name in filter(None, names):
            if name not in known:
                raise unknown(f"{what} among the {query.task} records:", name, known)
    like, chosen = store.find(query.like) if query.like else None, []
    for board in boards:
        rows = [
            r for r in board.rows if not query.models or {r.newest.model.name, r.newest.model.label} & {*query.models}
        ]
        wanted = (
            query.dataset in (None, *(name for r in board.records for name in (r.dataset.name, r.dataset.label)))
            and query.budget in (None, *(record.board.budget.name for record in board.records))
            and (
                not like
                or like.board.id in {r.board.id for r in board.records}
                or (query.across and shared_test(like) == shared_test(board.example))
            )
        )
        chosen += [replace(board, rows=rows)] if rows and wanted else []
    return _joined(chosen) if query.across else chosen


def _joined(boards: Sequence[Ranking]) -> list[Ranking]:
    joined = []
    for test in dict.fromkeys(shared_test(board.example) for board in boards):
        same = [board for board in boards if shared_test(board.example) == test]
        rows = sorted({row.newest.id: row for board in same for row in board.rows}.values(), key=lambda row: -row.merit)
        joined.append(same[0] if len(same) == 1 else Ranking(same[0].example, rows))
    return joined


def _if_alone(board: Ranking, boards: Sequence[Ranking]) -> list[str]:
    """Why a user's runs stand beside no published row."""
    others = [b.example for b in boards if b.example.task == board.example.task and any(r.published for r in b.rows)]
    if board.example.model.elsewhere or any(row.published for row in board.rows) or not others:
        return []
    own = conditions(board.example)
    gaps = [{key: value for key, value in conditions(other).items() if value != own[key]} for other in others]
    gap = min(gaps, key=lambda gap: ("dataset" in gap, len(gap)))
    listed = "; ".join(
        f"{key} {value}, not {own[key]}" for key, value in gap.items() if key != "split" or "dataset" not in gap
    )
    return [f"No published row is on this board. The nearest published board has {listed}."]


def find_tables(query: BoardQuery, store: Store, columns: Sequence[str], format: str, reported: bool) -> list[Table]:
    """The boards; or if `reported`, the papers' own figures."""
    if reported:
        return [report_table(report) for report in registry.tasks.get(query.task).reported]
    return [board_table(board, columns, format) for board in find_boards(query, store)]


def leaderboard(task: str, *, runs: str | Path | None = None, **query: Any) -> "pd.DataFrame":
    """A row for each model on each of the task's boards. Ranks hold only among rows with the same `board`.

    `query` holds the fields of `BoardQuery`.
    """
    import pandas as pd

    return pd.DataFrame(as_rows(find_boards(BoardQuery(task, **query), Store(runs))))


def table(
    task: str,
    format: str = "markdown",
    *,
    columns: Sequence[str] = (),
    reported: bool = False,
    runs: str | Path | None = None,
    **query: Any,
) -> str:
    """The task's boards as text: markdown, latex, csv, json, or the bibtex for them."""
    return render(find_tables(BoardQuery(task, **query), Store(runs), columns, format, reported), format)
