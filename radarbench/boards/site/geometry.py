"""Where a chart's parts go on a page. They are drawn by a template, so that they follow the page's theme."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...drawing.labels import label_places
from ..charts import Chart, Series

LEFT, RIGHT, TOP, BOTTOM = 52, 14, 10, 42
FONT = 11


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float
    log: bool

    @classmethod
    def around(cls, values: Sequence[float], start: float, end: float, log: bool) -> "Scale":
        low, high = (math.log10(own) if log else own for own in (min(values), max(values)))
        margin = 0.04 * (high - low) or (0.5 if log else 0.05)
        return cls(low - margin, high + margin, start, end, log)

    def __call__(self, value: float) -> float:
        share = ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        span = self.high - self.low
        if self.log:
            powers = range(math.floor(self.low), math.ceil(self.high))
            values = [m * 10.0**power for power in powers for m in ((1,) if span > 2.5 else (1, 2, 5))]
        else:
            step = min(s for m in (1, 2, 5, 10) if (s := m * 10.0 ** math.floor(math.log10(span / 6))) >= span / 6)
            values = [step * n for n in range(math.floor(self.low / step), math.ceil(self.high / step) + 1)]
        return [
            (at, f"{v:g}") for v in values if min(self.start, self.end) <= (at := self(v)) <= max(self.start, self.end)
        ]


class Drawing:
    def __init__(self, chart: Chart, width: int = 440, height: int = 280):
        self.chart, self.width, self.height = chart, width, height
        xs = [-0.4, len(chart.categories) - 0.6] if chart.categories else [x for own in chart.series for x in own.x]
        ys = [y for own in chart.series for y in (*own.y, *(end for ends in own.intervals for end in ends))]
        self.x = Scale.around(xs, LEFT, width - RIGHT, chart.log_x)
        self.y = Scale.around(ys, height - BOTTOM, TOP, chart.log_y)
        self.x_ticks = [(self.x(n), name) for n, name in enumerate(chart.categories)] or self.x.ticks()

    def points(self, series: Series) -> list[tuple[float, float]]:
        return [(self.x(x), self.y(y)) for x, y in zip(series.x, series.y, strict=True)]

    def line(self, series: Series) -> str:
        return " ".join(f"{x},{y}" for x, y in self.points(series))

    def labels(self) -> list[tuple[float, float, str]]:
        named = [
            (at, name) for own in self.chart.series for at, name in zip(self.points(own), own.labels, strict=False)
        ]
        offsets = label_places(
            [(x - LEFT, y) for (x, y), _ in named], [name for _, name in named], FONT, self.width - LEFT
        )
        return [
            (round(x + dx, 1), round(y + dy, 1), name) for ((x, y), name), (dx, dy) in zip(named, offsets, strict=True)
        ]
