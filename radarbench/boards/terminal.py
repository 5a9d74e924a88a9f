"""Tables, records and comparisons as the terminal shows them, within 80 columns."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from ..grid import table, table_of, text
from ..records.schema import Cost, Metric, Record
from ..scoring.metrics import title
from .columns import metric_cell
from .tables import Table

if TYPE_CHECKING:
    from .comparing import Comparison, Gap

MOST_CLASSES_IN_MATRIX = 8
SHORT = {
    "map50": "@0.5",
    "roc_auc": "AUC",
    "balanced_accuracy": "b.acc",
    "miss_rate_day": "day",
    "miss_rate_night": "night",
    "seeds": "n",
    "fps": "fps",
}


def show_metric(metric: Metric, with_interval: bool = True, signed: bool = False, name: str = "") -> str:
    cell = metric_cell(name, metric, signed)
    return "undefined" if metric.value is None else f"{cell.text} {cell.interval * with_interval}".strip()


def show_cost(cost: Cost) -> Text:
    sample = f"one {'x'.join(map(str, cost.input_shape))} sample" if cost.input_shape else "one sample, as declared"
    if cost.macs is None:
        return text(f"Cost on {sample}: not counted.")
    uncounted = ", ".join(name.removeprefix("aten::") for name in cost.uncounted) or "nothing"
    counted = f"{cost.params or 0:,} parameters, {cost.bflops:.4g} BFLOPs ({cost.macs:,} MACs)"
    return text(f"Cost on {sample}: {counted}.\n") + text(f"Not counted: {uncounted}.", "dim")


def show_table(grid: Table, highlight: Collection[int] = ()) -> RenderableType:
    """The best values are bold, and the rows in `highlight` underlined."""
    wide = [any(row[column].interval for row in grid.rows) for column in range(len(grid.keys))]
    headers = [h if w else SHORT.get(k, h) for k, h, w in zip(grid.keys, grid.headers, wide, strict=True)]
    rows = [
        [
            text(cell.text, "bold" * ((r, c) in grid.best) + "underline" * (r in highlight and grid.keys[c] == "model"))
            + text(f" {cell.interval}".replace(", ", ",").rstrip())
            for c, cell in enumerate(row)
        ]
        for r, row in enumerate(grid.rows)
    ]
    figures = [header for header, own in zip(headers, grid.figures, strict=True) if own]
    caption = text(" ".join([grid.caption, *["n: seeds."] * ("seeds" in grid.keys), grid.legend]), "dim")
    return Group(
        text(grid.title, "bold"), table(headers, rows, [*figures, ""], tight=True), *map(text, grid.notes), caption, ""
    )


def show_record(record: Record) -> RenderableType:
    """A run's test scores, overall and by class, and its cost."""
    heading = f"{record.model.label}, seed {record.seed}, on {record.dataset.title}: run {record.id[:12]}"
    overall = [
        (
            title(name),
            show_metric(own, name=name),
            metric_cell("", Metric(value=record.validation.get(name))).text,
            own.reason or "",
        )
        for name, own in record.metrics.items()
    ]
    parts: list[RenderableType] = [text(heading, "bold"), table(["", "test [95%]", "validation", ""], overall), ""]
    if len(record.per_class) > 1:
        names = [name for name in next(iter(record.per_class.values())) if name != "f1"]
        titles = [title(name).removeprefix("m") for name in names]
        by_class = [
            (label, *(show_metric(own[name], with_interval=name in names[:2]) for name in names))
            for label, own in record.per_class.items()
        ]
        parts += [table(["class", *titles], by_class, titles), ""]
    classes, ranked = record.dataset.spec.classes, record.board.rank_by
    if record.confusion and record.board.kind == "classification" and len(classes) <= MOST_CLASSES_IN_MATRIX:
        counts = [(name, *row) for name, row in zip(classes, record.confusion, strict=True)]
        parts += [table(["true \\ predicted", *classes], counts, classes), ""]
    if slices := [
        (f"{tag} {n}", show_metric(own[ranked])) for tag, by in record.by_tag.items() for n, own in by.items()
    ]:
        parts += [table(["tag", title(ranked)], slices), ""]
    return Group(*parts, *map(text, _remarks(record)), show_cost(record.cost), text(f"Saved in {record.path}"), "")


def _remarks(record: Record) -> Iterator[str]:
    spec = record.dataset.spec
    if record.board.kind == "classification" and len(spec.classes) == 2:
        about = "Precision, recall, F1 and Pd are" if spec.positive_index is not None else "Pd is"
        yield f"{about} about the class '{spec.positive or spec.classes[1]}'."
    for step in (step for step in record.model.steps if step.quality):
        yield "Against the noise-free test images, {} takes PSNR from {} to {} dB and SSIM from {} to {}.".format(
            step.name, *(show_metric(own, False) for own in step.quality.values())
        )
    if record.threshold is not None:
        source = "" if record.model.elsewhere else ", from validation"
        yield f"Precision, recall and F1 are at IoU 0.5 and score {record.threshold:.3f}{source}."
    for fold, settings in enumerate(record.model.tuned, 1):
        chosen = ", ".join(f"{key}={value}" for key, value in settings.items())
        where = f" in fold {fold}" * (len(record.model.tuned) > 1)
        yield f"Of {record.training.tuning_trials} trials, validation chose {chosen}{where}."


def show_comparison(found: "Comparison") -> RenderableType:
    def line(name: str, gap: "Gap") -> tuple[str, ...]:
        scores = (show_metric(Metric(value=value), name=name.replace(" ", "_")) for value in (gap.a, gap.b))
        return name, *scores, show_metric(gap.difference, signed=True)

    lines = [line(title(name), gap) for name, gap in found.metrics.items()]
    if len(found.by_class) > 1:
        lines += [line(f"{title(found.class_metric)}, class {name}", gap) for name, gap in found.by_class.items()]
    lines += [
        line(f"{title(found.metric)}, {tag} {n}", gap) for tag, own in found.by_tag.items() for n, gap in own.items()
    ]
    headers = ["A", "B", "A - B [95%]"]
    return Group(
        text(f"A: {found.a} ({found.seeds[0]} seed(s))\nB: {found.b} ({found.seeds[1]} seed(s))\n"),
        text(found.verdict, "bold"),
        *(text(f"They also differ in {key}: {a} against {b}.") for key, (a, b) in found.differs.items()),
        "",
        table(["", *headers], lines, headers),
        text(
            f"Only the {title(found.metric)} decides. Among the other lines, one in twenty excludes zero by chance.",
            "dim",
        ),
        *[Group("", text("Where they differ most", "bold"), table_of(found.samples))] * bool(found.samples),
    )
