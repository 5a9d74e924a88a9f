"""`site`: an overview, a page for each board and a page for each run. Nothing in them is fetched from elsewhere."""

import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ... import registry
from ...data.loading import DataRequest
from ...errors import InputError
from ...records.commands import commands_of
from ...records.files import read_submission
from ...records.schema import Record, Submission
from ...records.store import Store
from ...scoring import metrics
from .. import charts
from ..columns import count, figure, hardware, metric_cell
from ..formats import render
from ..leaderboard import all_boards
from ..ranking import Ranking, conditions
from ..tables import board_table, board_title, report_table
from .geometry import Drawing, Scale

HERE = Path(__file__).parent
ASSETS = ("site.css", "site.js")
SIGNATURE = '<meta name="generator" content="radarbench">'
OURS = re.compile(r"(board|run)-[0-9a-f]+\.(html|png)")
COPIED = {"markdown": "Markdown", "latex": "LaTeX", "csv": "CSV", "bibtex": "BibTeX"}


def site(
    folder: str | Path,
    *,
    published_only: bool = False,
    samples: bool = False,
    runs: str | Path | None = None,
    **where: Any,
) -> Path:
    """Build the pages, and give the first. With `samples`, runs whose data is at hand get a picture of it."""
    out, index = Path(folder).expanduser(), Path(folder).expanduser() / "index.html"
    taken = [name for name in ("index.html", *ASSETS) if (out / name).exists()]
    if taken and not (index.is_file() and SIGNATURE.encode() in index.read_bytes()):
        raise InputError(f"{out / taken[0]} exists, and is not from radarbench. Name another folder.")
    boards, templates = all_boards(None if published_only else Store(runs)), _templates()
    out.mkdir(parents=True, exist_ok=True)
    written = set()

    def write(name: str, template: str, **values: Any) -> None:
        written.add(name)
        (out / name).write_bytes(templates.get_template(template).render(values).encode())

    known = {task.name: task for task in registry.tasks.all()}
    by_task = {name: [b for b in boards if b.example.task == name] for name in sorted({b.example.task for b in boards})}
    write("index.html", "index.html", by_task=by_task, known=known)
    for board in boards:
        task = known.get(board.example.task)
        texts = {title: render([board_table(board, (), format)], format) for format, title in COPIED.items()}
        reported = [report_table(report) for report in task.reported] if task else []
        write(page_of(board), "board.html", board=board, table=board_table(board), texts=texts, reported=reported)
        for row, record in ((own, record) for own in board.rows for record in own.records):
            picture = _picture(record, DataRequest(**where), out) if samples else None
            written.add(picture or "")
            write(
                page_of(record),
                "run.html",
                board=board,
                row=row,
                record=record,
                picture=picture,
                by=_submission(record),
            )
    for name in ASSETS:
        (out / name).write_bytes((HERE / "pages" / name).read_bytes())
    for stale in (file for file in out.iterdir() if OURS.fullmatch(file.name) and file.name not in written):
        stale.unlink()
    return index


def page_of(thing: Ranking | Record) -> str:
    return f"board-{thing.example.board.id}.html" if isinstance(thing, Ranking) else f"run-{thing.id}.html"


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(HERE / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    known = (board_title, commands_of, conditions, count, figure, hardware, metric_cell, page_of, Drawing, _bar_scale)
    templates.globals |= {own.__name__.lstrip("_"): own for own in known} | {"charts": charts, "metrics": metrics}
    return templates


def _bar_scale(board: Ranking) -> Scale:
    """One scale, in per cent of a cell's width, for all of a board's intervals."""
    scores = [row.metrics[board.example.board.rank_by] for row in board.rows]
    return Scale.around([v for s in scores for v in (s.value, s.low, s.high) if v is not None] or [0], 0, 100, False)


def _submission(record: Record) -> Submission | None:
    try:
        return read_submission(record)
    except InputError as error:
        warnings.warn(str(error), stacklevel=1)
        return None


def _picture(record: Record, where: DataRequest, out: Path) -> str | None:
    from ...drawing.plotting import draw_worst

    with suppress(InputError):  # its data is not at hand, or is another dataset
        draw_worst(record, where, out / f"run-{record.id}.png")
        return f"run-{record.id}.png"
    return None
