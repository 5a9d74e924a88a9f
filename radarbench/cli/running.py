"""The commands that make records."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import radarbench as rb

from ..errors import InputError
from ..grid import table, table_of
from . import options as o
from .options import call, print_json, show

MOST_RECORDS_IN_FULL = 2
MOST_ENTRIES_LISTED = 200


def run(
    task: o.TaskName,
    model: Annotated[list[str], Option(help=f"{o.MODEL_HELP} Repeat it for more models.")],
    dataset: o.DatasetName = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    split: o.SplitMode = "safe",
    budget: o.BudgetName = None,
    epochs: o.Epochs = None,
    size: o.Size = None,
    seed: o.Seed = 0,
    seeds: o.Seeds = 1,
    device: o.Device = "auto",
    force: o.Force = False,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Train models, score them on the test split, and show their board."""
    records = call(rb.run, locals())
    print_json(records) if as_json else _show_records(records, runs)


def tune(
    task: o.TaskName,
    model: Annotated[str, Option(help=o.MODEL_HELP)],
    search: Annotated[
        list[str] | None, Option(help="KEY=A,B,C or KEY=LOW..HIGH; repeat it. Default: the model's.")
    ] = None,
    trials: Annotated[int | None, Option(help="Let Optuna choose this many points. Default: the whole grid.")] = None,
    dataset: o.DatasetName = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    split: o.SplitMode = "safe",
    budget: o.BudgetName = None,
    epochs: o.Epochs = None,
    size: o.Size = None,
    seed: o.Seed = 0,
    seeds: o.Seeds = 1,
    device: o.Device = "auto",
    force: o.Force = False,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Choose a model's settings on validation, and score the winner once."""
    given = dict(locals())
    space = {key.strip(): values for key, _, values in (entry.partition("=") for entry in search or ())}
    if not all(space.values()) or len(space) < len(search or ()):
        raise InputError("Write each setting once, as in --search lr=0.001,0.01 or --search lr=0.0001..0.1.")
    records = call(rb.tune, given, search=space)
    print_json(records) if as_json else _show_records(records, runs)


def score(
    task: o.TaskName,
    predictions: Annotated[Path, Option(help="COCO results, a folder of YOLO text, or a CSV table.")],
    dataset: o.DatasetName = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    split: o.SplitMode = "safe",
    name: Annotated[str | None, Option(help="The row's name. Default: the file's.")] = None,
    threshold: Annotated[float | None, Option(help="For a detector's precision and recall. Default: 0.25.")] = None,
    first_class: Annotated[int | None, Option(help="The category_id of the first class, if it is not plain.")] = None,
    params: Annotated[int | None, Option(help="Declare the model's number of parameters.")] = None,
    bflops: Annotated[float | None, Option(help="Declare its cost: 2 x multiply-accumulates / 1e9.")] = None,
    seed: Annotated[int, Option(help="Which of the model's seeds this is.")] = 0,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Score predictions that any other tool made."""
    record = call(rb.score, locals())
    print_json(record) if as_json else _show_records([record], runs)


def sweep(
    file: Annotated[str, Argument(metavar="FILE.toml", help="Or a ready sweep, such as heatmaps/paper.")],
    model: Annotated[list[str] | None, Option(help="Add this model to the sweep.")] = None,
    dataset: o.DatasetName = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    split: Annotated[str | None, Option(help="safe; or, leaking: as-given, random.")] = None,
    budget: o.BudgetName = None,
    epochs: o.Epochs = None,
    size: o.Size = None,
    seeds: Annotated[int | None, Option(help="How many seeds to run.")] = None,
    jobs: Annotated[int, Option(help="How many processes to use; they take the GPUs in turn.")] = 1,
    scheduler: Annotated[str | None, Option(help="A Dask scheduler's address.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list the runs, with their estimated time.")] = False,
    device: o.Device = "auto",
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Do many runs. Options given here replace those in the file."""
    entries = call(rb.sweep, locals(), model=model or ())
    if as_json:
        print_json(entries)
    else:
        listed = [e for e in entries if e.problem or len(entries) <= MOST_ENTRIES_LISTED or dry_run]
        rows = [(e.model, e.dataset, e.seed, e.status, _duration(e.seconds) * (e.status == "to run")) for e in listed]
        show(table(["model", "dataset", "seed", "status", "estimate" * dry_run], rows, ["seed"]))
        show(*dict.fromkeys(f"{e.model} on {e.dataset}: {e.problem.splitlines()[-1]}" for e in entries if e.problem))
        show(", ".join(f"{count:,} {status}" for status, count in Counter(e.status for e in entries).items()) + ".")
        if dry_run:
            unknown = sum(e.status == "to run" and e.seconds is None for e in entries)
            total = _duration(sum(entry.seconds or 0 for entry in entries))
            show(f"About {total}, one after another{f', and {unknown:,} runs of unknown length' * bool(unknown)}.")
    if not dry_run and any(entry.problem for entry in entries):
        raise Exit(1)


def analyse(
    task: o.TaskName,
    name: Annotated[str, Argument(help="See `radarbench list tasks`.")],
    model: Annotated[str | None, Option(help=f"{o.MODEL_HELP} Default: the paper's.")] = None,
    dataset: o.DatasetName = None,
    data: o.Data = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    budget: o.BudgetName = None,
    seeds: o.Seeds = 1,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Repeat one of the studies in a task's paper, on any of its datasets."""
    given = dict(locals())
    from ..analysing import rows_of

    rows = call(rows_of, given)
    print_json(rows) if as_json else show(table_of(rows))


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    return (
        f"{seconds:.0f} s"
        if seconds < 100
        else f"{seconds / 60:.0f} min"
        if seconds < 6000
        else f"{seconds / 3600:.1f} h"
    )


def _show_records(records: Sequence["rb.Record"], runs: Path | None) -> None:
    from ..boards.leaderboard import BoardQuery, find_boards
    from ..boards.tables import board_table
    from ..boards.terminal import show_record, show_table
    from ..records.store import Store

    saved = [f"{record.model.label}, seed {record.seed}: {record.path}" for record in records]
    show("", *map(show_record, records) if len(records) <= MOST_RECORDS_IN_FULL else [*saved, ""])
    for board in find_boards(BoardQuery(records[0].task, like=records[0]), Store(runs)):
        own = [n for n, row in enumerate(board.rows) if {r.id for r in row.records} & {r.id for r in records}]
        show(show_table(board_table(board, format="table"), own))
