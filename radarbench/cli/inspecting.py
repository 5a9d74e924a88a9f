"""The commands that only look: at what is installed, at a model's cost, at the boards."""

from typing import Annotated

from typer import Argument, Option

import radarbench as rb

from .. import registry
from ..grid import table, text
from ..listing import SORTS
from ..settings import split_outside_brackets, written
from .options import MODEL_HELP, Json, Runs, Size, TaskName, print_json, show, stdout_kept_clear

LISTED = {"tasks": "kind", "models": "kind", "datasets": "task"}


def list_names(
    sort: Annotated[str | None, Argument(metavar="[tasks|models|datasets]", help="Default: all three.")] = None,
    as_json: Json = False,
) -> None:
    """List the tasks, models and datasets that are installed."""
    with stdout_kept_clear():
        found = {name: rb.list(name) for name in ([sort] if sort else SORTS)}
    if as_json:
        print_json(found[sort] if sort else found)
        return
    for name, entries in found.items():
        rows = [
            (
                entry["name"] + "+" * (entry.get("role") == "step"),
                entry[LISTED[name]] or "any",
                text(entry["summary"])
                + text(f" {written('', entry.get('settings', {}))}".replace(",", ", "), "dim")
                + text(f"Analyses: {', '.join(entry['analyses'])}." if entry.get("analyses") else "", "dim"),
            )
            for entry in entries
        ]
        show(table([name[:-1], LISTED[name], ""], rows), "")


def cost(
    model: Annotated[str, Option(help=MODEL_HELP)],
    task: Annotated[str | None, Option(help="Price this task's input. Default: 80 classes at 3x640x640.")] = None,
    classes: Annotated[int | None, Option(help="The number of classes.")] = None,
    size: Size = None,
    as_json: Json = False,
) -> None:
    """Count a model's parameters and BFLOPs, without training it."""
    from ..boards.terminal import show_cost

    with stdout_kept_clear():
        counted = rb.cost(model, task, classes, size)
    if as_json:
        print_json(counted.model_dump())
    else:
        show(show_cost(counted))


def leaderboard(
    task: TaskName,
    dataset: Annotated[str | None, Option(help="Only this dataset's boards.")] = None,
    budget: Annotated[str | None, Option(help="Only this budget's boards.")] = None,
    like: Annotated[str | None, Option(help="Only the board that this run is on.")] = None,
    models: Annotated[list[str] | None, Option(help="Only these rows, separated by commas.")] = None,
    runs: Runs = None,
    as_json: Json = False,
) -> None:
    """Rank the published records and your own runs."""
    from ..boards.leaderboard import BoardQuery, as_rows, find_boards
    from ..boards.terminal import show_board, show_report
    from ..records.store import Store

    names = [name for listed in models or () for name in split_outside_brackets(listed, ",")]
    with stdout_kept_clear():
        boards = find_boards(BoardQuery(task, dataset, budget, like, names), Store(runs))
    if as_json:
        print_json(as_rows(boards))
    else:
        nothing = text(f"No records yet. Make one with `radarbench run --task {task}`.\n")
        reported = [report for known in registry.tasks.all() if known.name == task for report in known.reported]
        show(*map(show_board, boards) if boards else [nothing], *map(show_report, reported))
