"""The commands that train a model or apply one."""

import csv
import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import radarbench as rb

from ..errors import InputError
from ..grid import table, text
from ..text import spreadsheet_cell
from .options import MODEL_HELP, Device, Json, Runs, Size, TaskName, print_json, show, stdout_kept_clear


def run(
    task: TaskName,
    model: Annotated[list[str], Option(help=f"{MODEL_HELP} Repeat it for more models.")],
    dataset: Annotated[str | None, Option(help="See `radarbench list datasets`. Default: the simulator.")] = None,
    data: Annotated[Path | None, Option(help="The dataset's folder, or its data.yaml.")] = None,
    group_by: Annotated[str | None, Option(help="A regular expression that finds the recording in a name.")] = None,
    split: Annotated[str, Option(help="safe, or as-given to keep a split that leaks.")] = "safe",
    budget: Annotated[str | None, Option(help="smoke, quick (the default), standard or full.")] = None,
    epochs: Annotated[int | None, Option(help="A budget of your own, in passes over the training split.")] = None,
    size: Size = None,
    seed: Annotated[int, Option(help="The first seed.")] = 0,
    seeds: Annotated[int, Option(help="How many seeds to run.")] = 1,
    device: Device = "auto",
    force: Annotated[bool, Option("--force", help="Train again even if this run has finished before.")] = False,
    runs: Runs = None,
    as_json: Json = False,
) -> None:
    """Train models, score them on the test split, and show their board."""
    options: dict[str, Any] = {name: value for name, value in locals().items() if name != "as_json"}
    with stdout_kept_clear():
        records = rb.run(**options)
    if as_json:
        print_json([record.to_json() for record in records])
        return
    from ..boards.leaderboard import BoardQuery, find_boards
    from ..boards.terminal import show_board, show_record
    from ..records.store import Store

    (board,) = find_boards(BoardQuery(task, like=records[0]), Store(runs))
    show("", *map(show_record, records), show_board(board, {record.id for record in records}))


def predict(
    run: Annotated[str, Argument(help="A run's folder, or the start of its id.")],
    files: Annotated[list[Path], Argument(help="Samples, or folders of them.")],
    out: Annotated[Path | None, Option(help="Write the table to this .csv or .json file.")] = None,
    threshold: Annotated[float | None, Option(help="The lowest score to list. Default: validation's best.")] = None,
    model: Annotated[str | None, Option(help="The adapter's .py file, if it has moved.")] = None,
    device: Device = "auto",
    runs: Runs = None,
    as_json: Json = False,
) -> None:
    """Apply a finished run's model to new files."""
    from ..trained import BOX_COLUMNS, detections, find_samples

    if out and (out.suffix.lower() not in (".csv", ".json") or not out.parent.is_dir()):
        raise InputError(f"--out {out}: name a .csv or .json file in a folder that exists.")
    paths = find_samples(files)
    with stdout_kept_clear():
        rows = detections(rb.load(run, model=model, device=device, runs=runs), paths, threshold)
    document = [dict(zip(BOX_COLUMNS, row, strict=True)) for row in rows]
    if out and out.suffix.lower() == ".json":
        out.write_text(json.dumps(document, indent=1) + "\n", "utf-8")
    elif out:
        with out.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([BOX_COLUMNS, *(map(spreadsheet_cell, row) for row in rows)])
    summary = f"{len(rows):,} detection(s) in {len(paths):,} file(s)"
    if as_json:
        print_json(document)
    elif out:
        show(text(f"{summary}, written to {out}."))
    else:
        cells = [(file, name, f"{score:.3f}", *(f"{edge:.1f}" for edge in box)) for file, name, score, *box in rows]
        show(table(BOX_COLUMNS, cells, BOX_COLUMNS[2:]), text(f"{summary}."))
