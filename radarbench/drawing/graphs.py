"""Charts and confusion matrices, drawn with matplotlib."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ..boards.charts import Chart, confusion_labels
from ..records.schema import Record
from ..text import printable
from .figures import COLOURS, figure
from .labels import label_places

MARKERS = "osD^v<>"
DASHES = ("-", "--", "-.", ":")
LABEL_SIZE = 7.5


def draw_charts(charts: Sequence[Chart], file: Path) -> None:
    columns = min(2, len(charts))
    rows = math.ceil(len(charts) / columns)
    with figure(file, 6.4 if columns == 1 else 10, 4 * rows) as drawn:
        panels = [drawn.add_subplot(rows, columns, number + 1) for number in range(len(charts))]
        for axes, chart in zip(panels, charts, strict=True):
            _draw(axes, chart)
        drawn.draw_without_rendering()
        for axes, chart in zip(panels, charts, strict=True):
            _name_points(axes, chart, 72 / drawn.dpi)


def _draw(axes: Axes, chart: Chart) -> None:
    named, keys = [series for series in chart.series if series.style != "guide"], []
    for series in (series for series in chart.series if series.style == "guide"):
        axes.plot(series.x, series.y, color=COLOURS[-1], linewidth=1, linestyle="--")
    for n, series in enumerate(named):
        x = np.add(series.x, 0.06 * (n - (len(named) - 1) / 2) * bool(chart.categories))
        colour, marker = COLOURS[n % len(COLOURS)], "" if series.style == "line" else MARKERS[n % len(MARKERS)]
        dashes = "" if series.style == "points" else DASHES[n % len(DASHES)]
        keys += axes.plot(x, series.y, color=colour, marker=marker, markersize=4.5, linestyle=dashes, linewidth=1.4)
        if series.intervals:
            axes.vlines(x, *zip(*series.intervals, strict=True), color=colour, linewidth=1, alpha=0.6)
    axes.set(xscale="log" if chart.log_x else "linear", yscale="log" if chart.log_y else "linear")
    axes.set(
        title=textwrap.fill(printable(f"{chart.title}: {chart.subject}"), 70),
        xlabel=printable(chart.x_label),
        ylabel=chart.y_label,
    )
    for axis, log in ((axes.xaxis, chart.log_x), (axes.yaxis, chart.log_y)):
        if log:
            low, high = axis.get_view_interval()
            axis.set_major_locator(LogLocator(subs=(1,) if high > 500 * low else (1, 2, 5)))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
    if chart.categories:
        axes.set_xticks(range(len(chart.categories)), [*map(printable, chart.categories)])
        axes.set_xlim(-0.5, len(chart.categories) - 0.5)
    axes.grid(alpha=0.25, linewidth=0.5)
    if len(named) > 1:
        axes.legend(keys, [printable(series.name) for series in named], fontsize=8)


def _name_points(axes: Axes, chart: Chart, points_a_pixel: float) -> None:
    named = [(x, y, printable(name)) for s in chart.series for x, y, name in zip(s.x, s.y, s.labels, strict=False)]
    places = [(axes.transData.transform(own[:2]) - axes.bbox.p0) * points_a_pixel for own in named]
    offsets = label_places(
        [(x, y) for x, y in places], [own[2] for own in named], LABEL_SIZE, axes.bbox.width * points_a_pixel
    )
    for (x, y, name), offset in zip(named, offsets, strict=True):
        axes.annotate(
            name, (x, y), offset, textcoords="offset points", va="center", fontsize=LABEL_SIZE, in_layout=False
        )


def draw_confusions(records: Sequence[Record], file: Path) -> None:
    """Shaded by the share of each true class."""
    side = 2.5 + 0.35 * max(len(record.confusion or ()) for record in records)
    with figure(file, (side + 0.6) * len(records), side + 0.4) as drawn:
        for number, record in enumerate(records, 1):
            counts, names = np.array(record.confusion), [*map(printable, confusion_labels(record))]
            shares, axes = counts / counts.sum(1, keepdims=True).clip(1), drawn.add_subplot(1, len(records), number)
            axes.imshow(shares, "Blues", vmin=0, vmax=1)
            for (row, column), count in np.ndenumerate(counts):
                shown = "" if record.board.kind == "detection" and row == column == len(counts) - 1 else f"{count:,}"
                axes.text(
                    column,
                    row,
                    shown,
                    ha="center",
                    va="center",
                    color="white" if shares[row, column] > 0.55 else "black",
                )
            axes.set_xticks(range(len(names)), names, rotation=35, ha="right")
            axes.set_yticks(range(len(names)), names)
            axes.set(
                title=printable(f"{record.model.label}\n{record.dataset.title}"), xlabel="predicted", ylabel="true"
            )
