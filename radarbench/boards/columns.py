"""What a table can say about a row."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import Any

from ..records.schema import Metric, Record
from ..scoring import metrics
from .ranking import Ranking, conditions
from .rows import Row

BYTES_A_PARAMETER = 4
MARKS = {
    "=": "not distinguishable from the leader",
    "F": "on the accuracy-cost frontier",
    "+": "validation score still improving",
    "P": "published",
    "r": "rescored",
    "R": "reproduced",
}


@dataclass(frozen=True)
class Cell:
    """`text` and `interval` are for people, and `fields` for programs. `merit` is higher in better cells."""

    text: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    interval: str = ""
    merit: float | None = None


@dataclass(frozen=True)
class Column:
    title: str
    cell: Callable[[Row], Cell]
    figures: bool = True


def metric_cell(name: str, metric: Metric, signed: bool = False) -> Cell:
    fields = {name: metric.value, f"{name}_low": metric.low, f"{name}_high": metric.high}
    if metric.value is None:
        return Cell("-", fields)
    digits = 4 if name.startswith(metrics.MISS_RATE) else 3  # as papers give it
    ends = "" if metric.low is None else f"[{metric.low:.3f}, {metric.high:.3f}]".replace("0.", ".")
    return Cell(
        f"{metric.value:{'+' * signed}.{digits}f}", fields, ends, None if signed else metrics.sign(name) * metric.value
    )


def count(number: float | None) -> str:
    if number is None:
        return "-"
    return f"{number / 1e6:.{3 + (number >= 1e8)}g}M" if number >= 1e5 else f"{number:,.0f}"


def figure(number: float | None) -> str:
    return "-" if number is None else f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def hardware(record: Record) -> str:
    own = record.provenance.hardware
    cpu = f"{own.get('cpu') or own.get('machine')}, {own.get('threads', own.get('cores'))} thread(s)"
    return str(own.get("gpu", cpu))


def usual_hardware(board: Ranking) -> str | None:
    """That on which most of the board's latencies were measured."""
    counts = Counter(hardware(record) for record in board.records if record.provenance.latency_ms is not None)
    return max(sorted(counts), key=counts.__getitem__, default=None)


def columns_of(board: Ranking) -> dict[str, Column]:
    usual = usual_hardware(board)
    names = dict.fromkeys(name for row in board.rows for name in row.newest.metrics)
    return {
        "rank": Column("#", lambda row: Cell(str(row.rank or "-"), {"rank": row.rank})),
        "model": Column("model", partial(_model, board.example.model.elsewhere), figures=False),
        **{name: Column(metrics.title(name), partial(_metric, name)) for name in names},
        "gain": Column("gain", lambda row: metric_cell("gain", row.gain or Metric(value=None), signed=True)),
        "seeds": Column("seeds", lambda row: Cell(str(len(row.records)), {"seeds": len(row.records)})),
        "ranks": Column("ranks", _ranks),
        "vs_leader": Column("vs leader", _against_leader, figures=False),
        "params": Column("params", lambda row: _plain("params", row.newest.cost.params, count)),
        "size_mb": Column("MB", lambda row: _plain("size_mb", _megabytes(row.newest.cost.params), figure)),
        "bflops": Column("BFLOPs", lambda row: _plain("bflops", row.newest.cost.bflops, figure)),
        "latency_ms": Column("ms", partial(_speed, "latency_ms", lambda ms: ms, usual)),
        "fps": Column("frames/s", partial(_speed, "fps", lambda ms: 1000 / max(ms, 1e-3), usual)),
        "frontier": Column("frontier", lambda row: _flag("frontier", row.frontier), figures=False),
        "rising": Column("still improving", lambda row: _flag("rising", row.rising), figures=False),
        "pretrained": Column("pretrained", lambda row: _flag("pretrained", row.newest.model.pretrained), figures=False),
        "published": Column("published", lambda row: _flag("published", row.published), figures=False),
        "checked": Column("checked", lambda row: _plain("checked", row.checked, str), figures=False),
        "marks": Column("", _marks, figures=False),
        **{key: Column(key, partial(_condition, key), figures=False) for key in ("dataset", "split", "size", "budget")},
    }


def _plain(key: str, value: Any, show: Callable[[Any], str]) -> Cell:
    return Cell(show(value), {key: value})


def _flag(key: str, holds: bool | None) -> Cell:
    return Cell("yes" * bool(holds), {key: holds})


def _megabytes(params: int | None) -> float | None:
    return None if params is None else params * BYTES_A_PARAMETER / 1e6


def _metric(name: str, row: Row) -> Cell:
    return metric_cell(name, row.metric(name))


def _model(all_from_elsewhere: bool, row: Row) -> Cell:
    label, trials = row.newest.model.label, row.newest.training.tuning_trials
    remarks = ", ".join(filter(None, [row.unranked * (not all_from_elsewhere), f"{trials} trials" * bool(trials)]))
    return Cell(f"{label} ({remarks})" if remarks else label, {"model": label, "unranked": row.unranked or None})


def _ranks(row: Row) -> Cell:
    best, worst = row.ranks or (None, None)
    return Cell(
        "-" if not best else str(best) if best == worst else f"{best}-{worst}", {"rank_best": best, "rank_worst": worst}
    )


def _against_leader(row: Row) -> Cell:
    word = "" if row.trails is None else "leader" if row.rank == 1 else "behind" if row.trails else "tied"
    return Cell(word, {"behind_leader": row.trails})


def _speed(key: str, convert: Callable[[float], float], usual: str | None, row: Row) -> Cell:
    timed = [record for record in row.records if record.provenance.latency_ms is not None]
    if not timed:
        return Cell("-", {key: None, "hardware": None})
    own = usual if usual in [*map(hardware, timed)] else hardware(timed[0])
    value = convert(median(record.provenance.latency_ms or 0 for record in timed if hardware(record) == own))
    return Cell(figure(value) if own == usual else f"({figure(value)})", {key: value, "hardware": own})


def _marks(row: Row) -> Cell:
    holds = (row.trails is False and row.rank != 1, row.frontier, row.rising, row.published)
    marked = zip(MARKS, (*holds, row.checked == "rescored", row.checked == "reproduced"), strict=True)
    return Cell("".join(mark for mark, own in marked if own))


def _condition(key: str, row: Row) -> Cell:
    record = row.newest
    value = {"dataset": record.dataset.name, "split": record.board.split.mode, "budget": record.board.budget.name}
    return Cell(
        conditions(record)[key], {key: value[key]} if key in value else {"input_shape": list(record.dataset.spec.shape)}
    )
