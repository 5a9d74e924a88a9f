"""Fills the tables of the README and the findings from the published records. Run `make docs`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import radarbench as rb
from radarbench.boards.leaderboard import all_boards
from radarbench.boards.ranking import shared_test
from radarbench.boards.rows import Row
from radarbench.choice import choose
from radarbench.records.schema import Metric
from radarbench.records.store import Store
from radarbench.scoring.comparison import FEWEST_SEEDS, differences
from radarbench.scoring.metrics import sign

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs/findings.md")
BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
HEADER = "| Data | Claimed better | Than | Difference | Verdict |\n|---|---|---|---|---|"
FIRST_BOARD = ("cfar", "heatnet", "yolov5-n", "yolo11n", "yolov7-tiny", "yolov7-pm")


@dataclass(frozen=True)
class Entrant:
    task: str
    model: str
    dataset: str = "simulated"
    split: str = "safe"
    budget: str = "quick"


def _rivals(task: str, better: str, than: str, **terms: str) -> tuple[Entrant, Entrant]:
    return Entrant(task, better, **terms), Entrant(task, than, **terms)


def _leak(task: str, model: str, dataset: str) -> tuple[Entrant, Entrant]:
    return Entrant(task, model, dataset, "random"), Entrant(task, model, dataset)


CLAIMS = {
    "anchors": [
        _rivals("heatmaps", "yolov7-pm", "yolov7-x"),
        _rivals("heatmaps", "yolov7-tiny[fit_anchors=true]", "yolov7-tiny"),
    ],
    "pix2pix": [
        _rivals("heatmaps", f"pix2pix+{model}", model)
        for model in ("yolov7-pm", "yolov7-x", "yolov7-w6", "yolov7-e6e", "yolov5-n", "heatnet")
    ],
    "cones": [_rivals("cone-cylinder", "squeezenet", "lstm")],
    "sweeps": [
        (Entrant("backscatter", model), Entrant("backscatter", model, f"simulated[{less}]"))
        for model in ("cnn1d", "svm")
        for less in ("step_mhz=80.0", "step_mhz=160.0", "bandwidth_mhz=500.0", "bandwidth_mhz=250.0")
    ],
    "fusion": [_rivals("pedestrians", "ef-dem-yolo", "f-dem-yolo"), _rivals("pedestrians", "f-dem-yolo", "dem-yolo")],
    "leaks": [
        _leak("heatmaps", "heatnet", "gpr"),
        *(_leak("range-doppler", model, "rdrd") for model in ("knn", "cnn2d")),
        *(_leak("backscatter", model, "burgos") for model in ("knn", "cnn1d")),
    ],
    "heatnet": [_rivals("heatmaps", "heatnet", "yolov7-pm", dataset=name) for name in ("simulated", "gpr", "ssdd")],
}


@cache
def _published() -> dict[Entrant, Row]:
    return {
        Entrant(r.task, r.model.label, r.dataset.label, r.board.split.mode, r.board.budget.name): row
        for board in all_boards(None)
        for row in board.rows
        if row.rank and (r := row.newest)
    }


def _row(entrant: Entrant) -> Row | None:
    """However its settings are spelt; a model that does not exist is an error."""
    return _published().get(replace(entrant, model=choose(entrant.model, Store()).label))


def _ranked(row: Row) -> Metric:
    return row.metrics[row.newest.board.rank_by]


def _side(entrant: Entrant, other: Entrant) -> str:
    """Named by what sets it apart from the other."""
    name = f"`{entrant.model}`" if entrant.model != other.model else ""
    name += f"{entrant.split} split" if entrant.split != other.split else ""
    name += f"`{entrant.dataset}`" if entrant.dataset != other.dataset else ""
    if not (row := _row(entrant)):
        return f"{name}: not run"
    return f"{name}: {_ranked(row).value:.3f} ({len(row.records)} seed{'s' * (len(row.records) > 1)})"


def _difference(a: Row, b: Row) -> tuple[float, float, bool]:
    """With half the width of its 95% interval, and whether that is a paired one."""
    board = a.newest.board
    found = differences([row.side(board.rank_by) for row in (a, b)], board.split.test_groups)
    if paired := shared_test(a.newest) == shared_test(b.newest):
        return found.difference[0, 1], found.margin[0, 1], paired
    widths = [(_ranked(row).high or 0) - (_ranked(row).low or 0) for row in (a, b)]
    return found.difference[0, 1], math.hypot(*widths) / 2, paired


def _claim(better: Entrant, than: Entrant) -> Iterator[str]:
    yield f"`{better.dataset}`" + f", `{better.model}`" * (better.model == than.model)
    yield from (_side(better, than), _side(than, better))
    a, b = _row(better), _row(than)
    if not a or not b:
        yield from ("", "not tested")
        return
    gap, margin, paired = _difference(a, b)
    yield f"{gap:+.3f} [{gap - margin:+.3f}, {gap + margin:+.3f}]" + ", unpaired" * (not paired)
    if min(len(a.records), len(b.records)) < FEWEST_SEEDS:
        yield "not tested"
    else:
        yield "no difference shown" if abs(gap) <= margin else ("contrary", "holds")[_better(a, gap)]


def _better(row: Row, gap: float) -> bool:
    return bool(sign(row.newest.board.rank_by) * gap > 0)


def table(name: str) -> str:
    if name == "board":
        like, columns = _published()[Entrant("heatmaps", "heatnet")].newest, ["map50_95", "map50", "seeds", "bflops"]
        present = [model for model in FIRST_BOARD if _row(Entrant("heatmaps", model))]
        return rb.table("heatmaps", like=like, models=present, columns=columns, runs=ROOT / "results")
    return "\n".join([HEADER, *(f"| {' | '.join(_claim(*pair))} |" for pair in CLAIMS[name])]) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(BLOCK.sub(lambda m: f"{m[1]}{table(m[2])}{m[3]}", page.read_text("utf-8")), "utf-8")
