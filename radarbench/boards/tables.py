"""Boards and papers' figures as tables, before they take any format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..definitions import Citation, Report
from ..errors import unknown
from ..scoring import metrics
from .columns import MARKS, Cell, columns_of, count, usual_hardware
from .ranking import Ranking, conditions

BESIDE_THE_RANKED = {
    "map50_95": ("map50",),
    "miss_rate": ("miss_rate_day", "miss_rate_night", "map50"),
    "balanced_accuracy": ("roc_auc",),
    "roc_auc": ("balanced_accuracy",),
}
NARROW = ("table", "latex")
"""Formats in which marks stand for several columns, and only the ranked metric shows its interval unasked."""

SCORES_IN_80_COLUMNS = 3

REPORTED_TITLES = {"precision": "P", "recall": "R", "bflops": "BFLOPs", "size_mb": "MB", "fps": "frames/s"}


@dataclass(frozen=True)
class Table:
    """`keys`, `headers` and `figures` have an entry for each column; `best` holds (row, column) pairs."""

    title: str
    keys: list[str]
    headers: list[str]
    figures: list[bool]
    rows: list[list[Cell]]
    caption: str
    legend: str = ""
    notes: list[str] = field(default_factory=list)
    best: set[tuple[int, int]] = field(default_factory=set)
    works: list[Citation] = field(default_factory=list)
    context: dict[str, Any] = field(default_factory=dict)

    def flat(self) -> list[dict[str, Any]]:
        return [self.context | {key: value for cell in row for key, value in cell.fields.items()} for row in self.rows]


def board_table(board: Ranking, wanted: Sequence[str] = (), format: str = "markdown") -> Table:
    known, record = columns_of(board), board.example
    keys = list(dict.fromkeys(["model"] * ("model" not in wanted) + list(wanted))) if wanted else _usual(board, format)
    for key in keys:
        if key not in known:
            raise unknown("column", key, known)
    keys = [key for key in keys if wanted or any(known[key].cell(row).text != "-" for row in board.rows)]
    rows = [[known[key].cell(row) for key in keys] for row in board.rows]
    if format in NARROW and not wanted:
        rows = [
            [
                c if k == record.board.rank_by else Cell(c.text, c.fields, "", c.merit)
                for k, c in zip(keys, row, strict=True)
            ]
            for row in rows
        ]
    contenders = [n for n, row in enumerate(board.rows) if not row.unranked] or list(range(len(rows)))
    best = set()
    for column in range(len(keys)):
        merits = {n: merit for n in contenders if (merit := rows[n][column].merit) is not None}
        best |= {(n, column) for n, merit in merits.items() if merit == max(merits.values()) and len(merits) > 1}
    cited = [work for row in board.rows for work in (*row.newest.dataset.cite, *row.newest.model.cite)]
    return Table(
        title=board_title(board),
        keys=keys,
        headers=[known[key].title for key in keys],
        figures=[known[key].figures for key in keys],
        rows=rows,
        caption=" ".join(_caption(board, keys)),
        legend=" ".join(_legend(board, keys, rows)),
        notes=board.verdicts,
        best=best,
        works=list(dict.fromkeys(cited)),
        context={"board": record.board.id, "dataset": record.dataset.name, "simulated": record.dataset.simulated},
    )


def board_title(board: Ranking) -> str:
    record = board.example
    if _differing(board):
        return f"{record.task} on {record.dataset.title}, across boards"
    how = "trained elsewhere" if record.model.elsewhere else f"budget {record.board.budget.name}"
    leaky = ", leaky split" * bool(record.board.split.leaked_test_samples)
    return f"{record.task} on {record.dataset.title}, {how}{leaky}"


def as_rows(boards: Sequence[Ranking]) -> list[dict[str, Any]]:
    """A flat dictionary for each row of each board, with every column."""
    return [
        fields | {"dataset_params": row.newest.dataset.params, "runs": [record.id for record in row.records]}
        for board in boards
        for row, fields in zip(board.rows, board_table(board, list(columns_of(board))).flat(), strict=True)
    ]


def report_table(report: Report) -> Table:
    keys = list(dict.fromkeys(key for own in report.rows.values() for key in own))

    def cell(key: str, value: float | None) -> Cell:
        return Cell(count(value) if key == "params" or value is None else f"{value:g}", {key: value})

    return Table(
        title=f'Reported in "{report.source}"',
        keys=["model", *keys],
        headers=["model", *(REPORTED_TITLES.get(key) or metrics.title(key) for key in keys)],
        figures=[False, *[True] * len(keys)],
        rows=[
            [Cell(name, {"model": name}), *(cell(key, own.get(key)) for key in keys)]
            for name, own in report.rows.items()
        ],
        caption=f"Its authors' figures, on {report.data}. They are not ranked, and not comparable with ours.",
        notes=list(report.notes),
        works=[Citation(report.source)],
        context={"reported_in": report.source},
    )


def _differing(board: Ranking) -> list[str]:
    """In a table across boards, the conditions that its rows do not share."""
    own = [conditions(row.newest) for row in board.rows if not row.newest.model.elsewhere]
    return [key for key in ("dataset", "split", "size", "budget") if len({each[key] for each in own}) > 1]


def _usual(board: Ranking, format: str) -> list[str]:
    ranked, present = board.example.board.rank_by, board.example.metrics
    scores = [ranked, *(name for name in BESIDE_THE_RANKED.get(ranked, ()) if name in present)]
    cost = ["size_mb", "bflops", "fps"] if ranked == metrics.MISS_RATE else ["params", "bflops", "latency_ms"]
    if differing := _differing(board):
        pretrained = ["pretrained"] * any(row.newest.model.pretrained for row in board.rows)
        return ["model", *differing, *pretrained, *scores, "seeds", *cost[:2]]
    if format in NARROW:
        fitting = scores[: SCORES_IN_80_COLUMNS if format == "table" else None]
        return ["rank", "model", *fitting, "seeds", "ranks", *cost, "marks"]
    return ["rank", "model", *scores, "gain", "seeds", "ranks", "vs_leader", *cost, "frontier", "rising", "checked"]


def _caption(board: Ranking, keys: Sequence[str]) -> Iterator[str]:
    record, split = board.example, board.example.board.split
    how = f"{split.folds}-fold cross-validation" if split.folds > 1 else "held-out split"
    yield f"Test: {record.dataset.counts['test']:,} samples in {split.test_groups:,} groups ({how})."
    if split.mode != "safe":
        how = "at random" if split.mode == "random" else "as given"
        yield f"Split {how}: {split.leaked_test_samples:,} test samples leak."
    if not record.model.elsewhere and not _differing(board):
        yield f"Input {conditions(record)['size']}; {record.board.budget.samples:,} training samples seen."
    yield f"In brackets, {'approximate ' * split.approximate_intervals}95% intervals."
    yield from ["BFLOPs: 2 x multiply-accumulates / 1e9, for one sample."] * ("bflops" in keys)


def _legend(board: Ranking, keys: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
    yield from ["Lower miss rates are better."] * any(metrics.sign(key) < 0 for key in keys)
    yield from ["Ranks: those that paired, Holm-corrected tests leave open."] * ("ranks" in keys)
    yield from ["Gain: over the same model without its step."] * ("gain" in keys)
    if {"latency_ms", "fps"} & {*keys} and (usual := usual_hardware(board)):
        unlike = any(cell.text[:1] == "(" and "hardware" in cell.fields for row in rows for cell in row)
        yield f"Speed: one sample on {usual}{'; in parentheses, on other hardware' * unlike}."
    if "marks" in keys and (used := "".join(row[keys.index("marks")].text for row in rows)):
        yield "Marks: " + "; ".join(f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in used) + "."
    yield from ["Unmarked rows are self-reported."] * ("marks" in keys)
    yield f"Board {board.example.board.id[:8]}."
