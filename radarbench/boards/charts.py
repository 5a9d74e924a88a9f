"""What each chart shows, for `plot` and the site to draw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..records.schema import Record
from ..scoring.metrics import MISS_RATE, title
from ..scoring.miss_rate import CURVE_POINTS
from ..scoring.scorer import POINTS
from .ranking import Ranking
from .tables import board_title

CURVES = {
    "pr": ("Precision and recall at IoU 0.5", "recall", "precision"),
    "roc": ("ROC", "false-alarm rate", "detection probability"),
    MISS_RATE: ("Miss rate against false positives", "false positives per image", "miss rate"),
}
LOWEST_MISS_RATE = 0.005


@dataclass(frozen=True)
class Series:
    """A "guide" is a grey line. "points" stand alone, each with its entry in `labels`."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    intervals: Sequence[tuple[float, float]] = ()
    style: Literal["line", "dotted line", "points", "guide"] = "line"
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    """`subject` is what it is about, where that is not plain. With `categories`, x counts them from 0."""

    title: str
    subject: str
    x_label: str
    y_label: str
    series: list[Series]
    log_x: bool = False
    log_y: bool = False
    categories: Sequence[str] = ()


def frontier_chart(board: Ranking) -> list[Chart]:
    metric = board.example.board.rank_by
    rows = [row for row in board.rows if row.newest.cost.macs and row.metrics[metric].value is not None]
    series = []
    for name, own in (
        ("on the frontier", [r for r in rows if r.frontier]),
        ("others", [r for r in rows if not r.frontier]),
    ):
        own.sort(key=lambda row: row.newest.cost.macs or 0)
        scores = [row.metrics[metric] for row in own]
        x, y = [row.newest.cost.bflops or 0 for row in own], [score.value or 0 for score in scores]
        ends = [
            (v if s.low is None else s.low, v if s.high is None else s.high) for s, v in zip(scores, y, strict=True)
        ]
        if own and own[0].frontier:
            series.append(Series("", np.repeat(x, 2)[1:].tolist(), np.repeat(y, 2)[:-1].tolist(), style="guide"))
        series += [Series(name, x, y, ends, "points", [row.newest.model.label for row in own])] * bool(own)
    return (
        [Chart("Accuracy against cost", board_title(board), "BFLOPs", title(metric), series, log_x=True)]
        if rows
        else []
    )


def curve_charts(sort: str, records: Sequence[Record]) -> list[Chart]:
    """Of one run, a line for each class or subset. Of several, a line for each, with the classes averaged."""
    series = []
    for record in (record for record in records if record.curves.get(sort)):
        own = record.curves[sort]
        whole = own.get("all", []) if sort == MISS_RATE else np.mean(list(own.values()), 0).tolist()
        for name, y in (own if len(records) == 1 else {_name(record, records): whole}).items():
            if sort == MISS_RATE:
                series.append(Series(name, CURVE_POINTS.tolist(), np.maximum(y, LOWEST_MISS_RATE).tolist()))
            else:
                series.append(Series(name, POINTS.tolist(), y))
    heading, x_label, y_label = CURVES[sort]
    return (
        [Chart(heading, _subject(records), x_label, y_label, series, sort == MISS_RATE, sort == MISS_RATE)]
        if series
        else []
    )


def learning_charts(records: Sequence[Record]) -> list[Chart]:
    """Each epoch's validation score and training loss. With several runs, their first folds."""
    charts = []
    for key in (records[0].board.rank_by, "loss"):
        series = []
        for record in records:
            for fold, curve in enumerate(record.training.curves[: None if len(records) == 1 else 1], 1):
                points = [(p.get("epoch") or n, v) for n, p in enumerate(curve, 1) if (v := p.get(key)) is not None]
                name = f"fold {fold}" if len(records) == 1 < len(record.training.curves) else _name(record, records)
                series += [Series(name, [p[0] for p in points], [p[1] for p in points], style="dotted line")] * bool(
                    points
                )
        label = "training loss" if key == "loss" else f"validation {title(key)}"
        charts += [Chart(label[0].upper() + label[1:], _subject(records), "epoch", label, series)] * bool(series)
    return charts


def tag_charts(records: Sequence[Record]) -> list[Chart]:
    metric, charts = records[0].board.rank_by, []
    for tag, values in records[0].by_tag.items():
        series = []
        for record in records:
            own = record.by_tag.get(tag, {})
            known = [
                (n, m, m.value) for n, v in enumerate(values) if v in own and (m := own[v][metric]).value is not None
            ]
            ends = [(y if m.low is None else m.low, y if m.high is None else m.high) for _, m, y in known]
            style: Literal["dotted line", "points"] = (
                "dotted line" if all(v[:1] in "-0123456789" for v in values) else "points"
            )
            series += [
                Series(_name(record, records), [k[0] for k in known], [k[2] for k in known], ends, style)
            ] * bool(known)
        charts += [Chart(f"By {tag}", _subject(records), tag, title(metric), series, categories=list(values))] * bool(
            series
        )
    return charts


OF_RUNS: dict[str, Callable[[Sequence[Record]], list[Chart]]] = {
    "miss-rate": lambda records: curve_charts(MISS_RATE, records),
    "pr": lambda records: curve_charts("pr", records),
    "roc": lambda records: curve_charts("roc", records),
    "curves": learning_charts,
    "tags": tag_charts,
}


def confusion_labels(record: Record) -> list[str]:
    return [*record.dataset.spec.classes, *["background"] * (record.board.kind == "detection")]


def _name(record: Record, among: Sequence[Record]) -> str:
    label = record.model.label
    return f"{label}, seed {record.seed}" if sum(other.model.label == label for other in among) > 1 else label


def _subject(records: Sequence[Record]) -> str:
    return f"{records[0].model.label} on " * (len(records) == 1) + records[0].dataset.title
