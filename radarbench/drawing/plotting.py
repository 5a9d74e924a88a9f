"""`plot`: a picture of some runs, or of a board."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..boards.charts import OF_RUNS, frontier_chart
from ..boards.leaderboard import BoardQuery, find_boards
from ..contract import Inputs
from ..data.dataset import stretch_of
from ..data.loading import DataRequest
from ..errors import InputError, unknown
from ..records.reopening import arena_of, reopened
from ..records.schema import Record
from ..records.store import RunName, Store
from ..trained import load
from .figures import checked_file
from .graphs import draw_charts, draw_confusions
from .sheets import Tile, draw_sheet

KINDS = ("frontier", *OF_RUNS, "confusion", "samples", "denoising")
WORST, DENOISED = 12, 6


def plot(
    kind: str,
    run: RunName | Sequence[RunName] = (),
    *,
    out: str | Path,
    task: str | None = None,
    dataset: str | None = None,
    budget: str | None = None,
    runs: str | Path | None = None,
    **where: Any,
) -> Path:
    """Draw to the .svg, .pdf or .png file `out`. `where` places the data, which `samples` and `denoising` need."""
    file, store = checked_file(out), Store(runs)
    if kind not in KINDS:
        raise unknown("plot", kind, KINDS)
    records = [store.find(name) for name in ([run] if isinstance(run, RunName) else run)]
    if not records and (kind != "frontier" or not task):
        raise InputError(f"Name a run to plot{', or give --task' * (kind == 'frontier')}.")
    if kind in ("samples", "denoising"):
        if len(records) > 1:
            raise InputError(f"`plot {kind}` takes one run.")
        (draw_worst if kind == "samples" else _draw_denoising)(records[0], DataRequest(**where), file)
    elif kind == "confusion" and all(record.confusion for record in records):
        draw_confusions(records, file)
    elif kind == "frontier":
        models = [record.model.label for record in records] * (len(records) > 1)
        query = BoardQuery(task or records[0].task, dataset, budget, records[0] if records else None, models)
        if not (charts := [chart for board in find_boards(query, store) for chart in frontier_chart(board)]):
            raise InputError("No row of these boards has both a score and a counted cost.")
        draw_charts(charts, file)
    elif charts := OF_RUNS[kind](records) if kind in OF_RUNS else []:
        draw_charts(charts, file)
    else:
        others = ", ".join(name for name, make in OF_RUNS.items() if make(records)) or "samples"
        raise InputError(f"These runs hold nothing for `plot {kind}`. Try {others}.")
    return file


def draw_worst(record: Record, where: DataRequest, file: Path) -> None:
    """The test samples with the most errors; of each group only its worst, until the groups run out."""
    arena, answers = reopened(record, where)
    dataset, errors = arena.dataset, arena.scorer(answers, record.threshold).errors()
    if not dataset.has_samples:
        raise InputError("This run was scored on labels alone, so there are no samples to draw.")
    order = np.argsort(-errors, kind="stable")
    firsts = np.unique(arena.split.group[answers.rows[order]], return_index=True)[1]
    chosen = order[np.sort(np.argsort(~np.isin(np.arange(len(order)), firsts), kind="stable")[:WORST])]
    samples, classes, tiles = dataset.samples(answers.rows[chosen]), dataset.spec.classes, []
    for x, y, number in zip(samples.x, samples.y, chosen, strict=True):
        row, found = answers.rows[number : number + 1], answers.found[number]
        if record.board.kind == "detection":
            stretch = stretch_of(dataset.image_sizes(row), dataset.spec.shape[-1])[0]
            sure = found[found.scores >= record.threshold].scaled(*stretch)
            tiles.append(Tile(x, f"{dataset.ids[row[0]]}\n{errors[number]:.0f} error(s)", y, sure))
        else:
            tiles.append(
                Tile(x, f"{dataset.ids[row[0]]}\nis {classes[y]}, called {classes[found.argmax()]} {found.max():.2f}")
            )
    draw_sheet(tiles, dataset.spec, f"{record.model.label} on {record.dataset.title}: the worst test samples", file, 4)


def _draw_denoising(record: Record, where: DataRequest, file: Path) -> None:
    if not record.model.steps or record.board.kind != "detection":
        raise InputError(f"'{record.model.name}' has no step in front of a detector, such as pix2pix+ or median+.")
    arena = arena_of(record, where)
    rows = arena.test_rows[np.linspace(0, len(arena.test_rows) - 1, min(DENOISED, len(arena.test_rows))).astype(int)]
    samples = arena.dataset.samples(rows)
    stages = {"before": samples.x}
    for step in load(record).pipelines[0].stages[:-1]:
        stages[f"after {step.part.adapter.name}"] = step.transform(Inputs([*stages.values()][-1], samples.aux))
    stages |= {} if samples.clean is None else {"noise-free": samples.clean}
    tiles = [Tile(image, name, boxes) for name, x in stages.items() for image, boxes in zip(x, samples.y, strict=True)]
    draw_sheet(
        tiles, arena.dataset.spec, f"{record.model.label} on {record.dataset.title}: test samples", file, len(rows)
    )
