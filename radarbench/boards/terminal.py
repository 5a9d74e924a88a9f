"""Boards and records as the terminal shows them, within 80 columns."""

from collections.abc import Collection

from rich.console import Group, RenderableType
from rich.text import Text

from ..definitions import Report
from ..grid import table, table_of, text
from ..records.schema import Cost, Metric, Record
from .ranking import Ranking

TITLES = {
    "map50": "mAP@0.5",
    "map50_95": "mAP@0.5:0.95",
    "f1": "F1",
    "roc_auc": "ROC-AUC",
    "balanced_accuracy": "balanced acc.",
    "pd_at_1pct": "Pd at 1% false alarms",
    "pd_at_5pct": "Pd at 5% false alarms",
    "pd_at_10pct": "Pd at 10% false alarms",
    "bflops": "BFLOPs",
}
SHORT = {"precision": "P", "recall": "R"}
MOST_CLASSES_IN_MATRIX = 8
HEADLINES = {"detection": ("map50_95", "map50"), "classification": ("balanced_accuracy", "roc_auc")}


def show_metric(metric: Metric, with_interval: bool = True) -> str:
    if metric.value is None:
        return "undefined"
    if metric.low is None or not with_interval:
        return f"{metric.value:.3f}"
    return f"{metric.value:.3f} [{metric.low:.3f}, {metric.high:.3f}]".replace("[0.", "[.").replace(" 0.", " .")


def show_cost(cost: Cost) -> Text:
    shape = "x".join(map(str, cost.input_shape))
    if cost.macs is None:
        return text(f"Cost on one {shape} sample: not counted, as the model has no cost hook.")
    uncounted = ", ".join(name.removeprefix("aten::") for name in cost.uncounted) or "nothing"
    return text(
        f"Cost on one {shape} sample: {cost.params or 0:,} parameters, {cost.bflops:.4g} BFLOPs ({cost.macs:,} MACs).\n"
    ) + text(f"Not counted: {uncounted}.", "dim")


def show_record(record: Record) -> RenderableType:
    """A run's test scores, overall and by class, and its cost."""
    title = f"{record.model.label}, seed {record.seed}, on {_data_name(record)}: run {record.id[:12]}"
    overall = [
        (TITLES.get(name, name), show_metric(m), show_metric(Metric(value=record.validation[name])), m.reason or "")
        for name, m in record.metrics.items()
    ]
    parts: list[RenderableType] = [text(title, "bold"), table(["", "test [95%]", "validation", ""], overall)]
    if len(record.per_class) > 1:
        names = [name for name in next(iter(record.per_class.values())) if name != "f1"]
        titles = [TITLES.get(name, name).removeprefix("m") for name in names]
        by_class = [
            (label, *(show_metric(own[name], with_interval=name in names[:2]) for name in names))
            for label, own in record.per_class.items()
        ]
        parts += [text(""), table(["class", *titles], by_class, titles)]
    classes, ranked = record.dataset.spec.classes, record.board.rank_by
    if record.confusion and len(classes) <= MOST_CLASSES_IN_MATRIX:
        counts = [(name, *row) for name, row in zip(classes, record.confusion, strict=True)]
        parts += [text(""), table(["true \\ predicted", *classes], counts, classes)]
    if slices := [
        (f"{tag} {n}", show_metric(own[ranked])) for tag, by in record.by_tag.items() for n, own in by.items()
    ]:
        parts += [text(""), table(["tag", TITLES.get(ranked, ranked)], slices)]
    parts.append(text(""))
    if record.confusion and len(classes) == 2:
        about = "Precision, recall, F1 and Pd are" if record.dataset.spec.positive_index is not None else "Pd is"
        parts.append(text(f"{about} about the class '{record.dataset.spec.positive or classes[1]}'."))
    for step in (step for step in record.model.steps if step.quality):
        parts.append(
            text(
                "Against the noise-free test images, {} takes PSNR from {} to {} dB and SSIM from {} to {}.".format(
                    step.name, *(show_metric(m, False) for m in step.quality.values())
                )
            )
        )
    if record.threshold is not None:
        parts.append(
            text(f"Precision, recall and F1 are at IoU 0.5 and score {record.threshold:.3f}, from validation.")
        )
    return Group(*parts, show_cost(record.cost), text(f"Saved in {record.path}"), text(""))


def show_board(ranking: Ranking, highlight: Collection[str] = ()) -> RenderableType:
    """`highlight` holds the ids of records whose rows should stand out."""
    record = ranking.example
    board, split = record.board, record.board.split
    metrics = list(dict.fromkeys([board.rank_by, *HEADLINES[board.kind]]))[:2]
    figures = [*(TITLES.get(name, name) for name in metrics), "seeds", "params", "BFLOPs"]
    rows = []
    for row in ranking.rows:
        cost, marks = row.newest.cost, [row.unranked, "published" if row.published else ""]
        name = row.newest.model.label + "".join(f" ({mark})" for mark in marks if mark)
        rows.append(
            [
                row.rank or "-",
                text(name, "bold" if any(each.id in highlight for each in row.records) else ""),
                *(show_metric(row.metrics[metric], with_interval=metric == board.rank_by) for metric in metrics),
                len(row.records),
                _count(cost.params),
                "-" if cost.bflops is None else f"{cost.bflops:.3g}",
            ]
        )
    title = f"{record.task} on {_data_name(record)}, budget {board.budget.name}: board {board.id[:8]}"
    caption = (
        f"Input {'x'.join(map(str, record.dataset.spec.shape))}; {board.budget.samples:,} samples seen; "
        f"{record.dataset.counts['test']:,} test samples in {split.test_groups:,} groups. "
        f"In brackets, {'approximate ' * split.approximate_intervals}95% intervals. "
        "Rows are your own runs unless marked published."
    )
    parts: list[RenderableType] = [
        text(title, "bold"),
        table(["#", "model", *figures], rows, ["#", *figures]),
        text(caption, "dim"),
    ]
    if split.mode == "as-given":
        parts.append(text(f"Split as given: {split.leaked_test_samples:,} test samples leak.", "bold"))
    return Group(*parts, text(""))


def show_report(report: Report) -> RenderableType:
    rows = [
        {
            "model": model,
            **{SHORT.get(k) or TITLES.get(k, k): _count(int(v)) if k == "params" else f"{v:g}" for k, v in own.items()},
        }
        for model, own in report.rows.items()
    ]
    title = text(f'Reported in "{report.source}", on {report.data}. Not ranked.', "bold")
    return Group(title, table_of(rows), *(text(note, "dim") for note in report.notes), text(""))


def _count(number: int | None) -> str:
    if number is None:
        return "-"
    return f"{number / 1e6:.{3 + (number >= 1e8)}g}M" if number >= 1e5 else f"{number:,}"


def _data_name(record: Record) -> str:
    info = record.dataset
    return f"{info.label} (simulated)" if info.simulated and info.name != "simulated" else f"{info.label} data"
