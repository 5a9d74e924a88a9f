"""The commands that show records, prove them and publish them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import radarbench as rb

from ..errors import InputError
from ..grid import text
from ..settings import split_outside_brackets
from . import options as o
from .options import call, print_json, show

OnlyDataset = Annotated[str | None, Option("--dataset", help="Only this dataset's boards.")]
OnlyBudget = Annotated[str | None, Option("--budget", help="Only this budget's boards.")]
PublishMarks = Annotated[bool, Option("--publish-marks", help="For maintainers: keep the mark beside the record.")]
BY_SUFFIX = {".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json", ".bib": "bibtex"}


def leaderboard(
    task: o.TaskName,
    dataset: OnlyDataset = None,
    budget: OnlyBudget = None,
    like: Annotated[str | None, Option(help="Only the board that this run is on.")] = None,
    models: Annotated[list[str] | None, Option(help="Only these rows, separated by commas.")] = None,
    columns: Annotated[list[str] | None, Option(help="These columns, separated by commas.")] = None,
    across: Annotated[bool, Option("--across", help="One table for all boards that share a test set.")] = False,
    reported: Annotated[bool, Option("--reported", help="The papers' own figures instead.")] = False,
    format: Annotated[str | None, Option(help="table, markdown, latex, csv, json or bibtex.")] = None,
    out: Annotated[Path | None, Option(help="Write to this file, by default in the format of its suffix.")] = None,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Rank the published records and your own runs."""
    from ..boards.formats import render
    from ..boards.leaderboard import BoardQuery, find_boards, find_tables
    from ..boards.tables import as_rows
    from ..records.store import Store

    rows, keys = (
        [name for own in listed or () for name in split_outside_brackets(own, ",")] for listed in (models, columns)
    )
    query, store = BoardQuery(task, dataset, budget, like, rows, across), Store(runs)
    format = format or (BY_SUFFIX.get(out.suffix.lower(), "table") if out else "json" if as_json else "table")
    if out and format == "table":
        raise InputError(f"--out {out}: give --format, or a name that ends in {', '.join(BY_SUFFIX)}.")
    if as_json and not (keys or reported or out):
        print_json(as_rows(call(lambda: find_boards(query, store), {})))
        return
    tables = call(lambda: find_tables(query, store, keys, format, reported), {})
    if out:
        out.write_bytes(render(tables, format).encode())
        print_json({"file": out}) if as_json else show(f"Wrote {out}.")
    elif as_json or format != "table":
        print(render(tables, "json" if as_json else format), end="")
    else:
        from ..boards.terminal import show_table

        show(*map(show_table, tables) if tables else [f"No records yet. Make one with `radarbench run --task {task}`."])
        show(*[text("--reported shows any figures from the task's papers.", "dim")] * (not reported))


def compare(
    a: o.Run,
    b: o.Run,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Say whether one model is better than another, beyond chance."""
    found = call(rb.compare, locals())
    from ..boards.terminal import show_comparison

    print_json(found) if as_json else show(show_comparison(found))


def plot(
    kind: Annotated[str, Argument(help="frontier, pr, roc, miss-rate, confusion, curves, tags, samples or denoising.")],
    out: Annotated[Path, Option(help="A .svg, .pdf or .png file.")],
    run: Annotated[list[str] | None, Argument(metavar="[RUN]...", help="Folders, or starts of ids.")] = None,
    task: Annotated[str | None, Option(help="For frontier: this task's boards.")] = None,
    dataset: OnlyDataset = None,
    budget: OnlyBudget = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Draw runs or a board."""
    file = call(rb.plot, locals(), run=run or ())
    print_json({"file": file}) if as_json else show(f"Drew {file}.")


def site(
    folder: Annotated[Path, Argument(metavar="DIR")],
    published_only: Annotated[bool, Option("--published-only", help="Leave your own runs out.")] = False,
    samples: Annotated[bool, Option("--samples", help="Add pictures of the data, where it is at hand.")] = False,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Build the boards as static pages."""
    index = call(rb.site, locals())
    print_json({"index": index}) if as_json else show(f"Open {index}.")


def submit(
    run: o.Run,
    to: Annotated[Path, Option(help="The folder of published records.")] = Path("results"),
    author: Annotated[str, Option(help="The name to publish it under.")] = "",
    paper: Annotated[str, Option(help="A link to the model's paper.")] = "",
    code: Annotated[str, Option(help="A link to its code.")] = "",
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Bundle all seeds of a run's row for a pull request."""
    made = call(rb.submit, locals())
    if as_json:
        print_json(made)
        return
    show(*(f"Wrote {folder}" for folder in made.folders), *(f"Already there: {folder}" for folder in made.kept))
    show("\nThis becomes public:", *(text(f"- {line}") for line in made.public))
    steps = (
        "git switch -c my-result",
        "git add results",
        "git commit -m 'Add a result'",
        "git push -u origin my-result",
    )
    show("\nWith those folders under results/ in your fork of radarbench:", *(f"  {step}" for step in steps))
    show("Then open a pull request. It runs `check` and `verify`.")


def verify(
    run: Annotated[
        list[str] | None, Argument(metavar="[RUN]...", help="Runs, or folders of them. Default: all.")
    ] = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    publish_marks: PublishMarks = False,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Check records, and score their predictions again. No submitted code is run."""
    verdicts = call(rb.verify, locals(), run=run or ())
    if as_json:
        print_json(verdicts)
    else:
        for own in verdicts:
            show(f"{'FAILED  ' if own.problems else 'rescored' if own.rescored else 'intact  '} {own.path}")
            changed = ["The model's code has changed since."] * bool(own.code_changed)
            show(*(f"  {line}" for line in (*own.problems, *own.unchecked, *changed)))
        show(f"{len(verdicts):,} record(s), of which {sum(bool(own.problems) for own in verdicts):,} failed.")
    if any(own.problems for own in verdicts):
        raise Exit(1)


def reproduce(
    run: o.Run,
    model: o.AdapterFile = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    device: o.Device = "auto",
    publish_marks: PublishMarks = False,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Train again from a record, and compare the outcome."""
    found = call(rb.reproduce, locals())
    from ..boards.terminal import show_metric

    scores = f"{found.metric} was {show_metric(found.original)}, and is {show_metric(found.repeated, False)}"
    told = "The predictions are identical" if found.outcome == "identical" else f"The outcome is {found.outcome}"
    print_json(found) if as_json else show(f"{told}: {scores}.", *found.notes)
    if found.outcome == "different":
        raise Exit(1)
