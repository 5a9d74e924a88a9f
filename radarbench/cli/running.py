"""The commands that train a model or apply one."""

import csv
import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import radarbench as rb

from ..errors import InputError
from ..grid import table_of, text
from ..text import spreadsheet_cell
from .options import (
    MODEL_HELP,
    BudgetName,
    Data,
    DatasetName,
    Device,
    GroupBy,
    Json,
    Runs,
    Seeds,
    Size,
    TaskName,
    print_json,
    show,
    stdout_kept_clear,
)

MOST_RECORDS_IN_FULL = 2


def run(
    task: TaskName,
    model: Annotated[list[str], Option(help=f"{MODEL_HELP} Repeat it for more models.")],
    dataset: DatasetName = None,
    data: Data = None,
    group_by: GroupBy = None,
    split: Annotated[str, Option(help="safe, or as-given to keep a split that leaks.")] = "safe",
    budget: BudgetName = None,
    epochs: Annotated[int | None, Option(help="A budget of your own, in passes over the training split.")] = None,
    size: Size = None,
    seed: Annotated[int, Option(help="The first seed.")] = 0,
    seeds: Seeds = 1,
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
    saved = [text(f"{record.model.label}, seed {record.seed}: {record.path}") for record in records]
    details = map(show_record, records) if len(records) <= MOST_RECORDS_IN_FULL else [*saved, ""]
    show("", *details, show_board(board, {record.id for record in records}))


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
    from ..predicting import check_places, predictions

    if out and (out.suffix.lower() not in (".csv", ".json") or not out.parent.is_dir()):
        raise InputError(f"--out {out}: name a .csv or .json file in a folder that exists.")
    check_places(files, out)
    with stdout_kept_clear():
        found = predictions(rb.load(run, model=model, device=device, runs=runs), files, threshold)
    if found.submission and not out and not as_json:
        out = Path("submission.csv")
        if out.exists():
            raise InputError(f"{out} exists. Give --out {out} to replace it, or another name.")
    if out and out.suffix.lower() == ".json":
        out.write_text(json.dumps(found.as_dictionaries(), indent=1) + "\n", "utf-8")
    elif out:
        with out.open("w", encoding="utf-8", newline="") as file:
            rows = [found.columns, *found.rows]
            csv.writer(file, lineterminator="\n").writerows(map(spreadsheet_cell, row) for row in rows)
    if as_json:
        print_json(found.as_dictionaries())
    elif out:
        show(text(f"{found.summary}, written to {out}."))
    else:
        show(table_of(found.as_dictionaries()), text(f"{found.summary}."))


def analyse(
    task: TaskName,
    name: Annotated[str, Argument(help="See `radarbench list tasks`.")],
    model: Annotated[str | None, Option(help=f"{MODEL_HELP} Default: the paper's.")] = None,
    dataset: DatasetName = None,
    data: Data = None,
    group_by: GroupBy = None,
    budget: BudgetName = None,
    seeds: Seeds = 1,
    runs: Runs = None,
    as_json: Json = False,
) -> None:
    """Repeat one of the studies in a task's paper, on any of its datasets."""
    options: dict[str, Any] = {name: value for name, value in locals().items() if name != "as_json"}
    from ..analysing import rows_of

    with stdout_kept_clear():
        rows = rows_of(**options)
    if as_json:
        print_json(rows)
    else:
        show(table_of(rows))
