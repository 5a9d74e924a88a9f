"""The options that several commands share, and how results reach stdout."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Runs = Annotated[Path | None, Option(help="The folder of runs. Default: $RADARBENCH_RUNS, else ./runs.")]
Run = Annotated[str, Argument(metavar="RUN", help="A run's folder, or the start of its id.")]
TaskName = Annotated[str, Option("--task", help="See `radarbench list tasks`.")]
Size = Annotated[int | None, Option(help="The side of a detector's square input, in pixels.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
DatasetName = Annotated[str | None, Option("--dataset", help="See `radarbench list datasets`. Default: the simulator.")]
Data = Annotated[Path | None, Option(help="The dataset's folder, zip or file.")]
Labels = Annotated[Path | None, Option(help="An export of labels that were drawn on renders of the samples in --data.")]
Meta = Annotated[Path | None, Option(help="A CSV table of file, label, group, split and any tags.")]
GroupBy = Annotated[str | None, Option(help="A regular expression that finds the recording in a name.")]
SplitMode = Annotated[str, Option("--split", help="safe; or, leaking: as-given, random.")]
BudgetName = Annotated[str | None, Option("--budget", help="smoke, quick (the default), standard or full.")]
Epochs = Annotated[int | None, Option(help="A budget of your own, in passes over the training split.")]
Seed = Annotated[int, Option(help="The first seed.")]
Seeds = Annotated[int, Option(help="How many seeds to run.")]
Force = Annotated[bool, Option("--force", help="Train again even if this run has finished before.")]
AdapterFile = Annotated[str | None, Option("--model", help="The adapter's .py file, if it is not installed.")]
MODEL_HELP = "A name, 'name[key=value,...]', step+name, or a .py file."


def call[T](function: Callable[..., T], options: Mapping[str, Any], **instead: Any) -> T:
    """Call a public function with a command's own options. What plugins print goes to stderr."""
    with redirect_stdout(sys.stderr):
        return function(**{name: value for name, value in options.items() if name != "as_json"} | instead)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=1, allow_nan=False, default=_plain))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if hasattr(value, "model_dump"):
        return value.to_json() if hasattr(value, "to_json") else value.model_dump(mode="json")
    return str(value)


def show(*renderables: Any) -> None:
    """Plain strings are never taken for markup, and never wrapped, so that paths and commands can be copied."""
    from rich.console import Console

    from ..text import printable

    console = Console(markup=False, highlight=False, emoji=False)
    for own in renderables:
        console.print(printable(own), soft_wrap=True) if isinstance(own, str) else console.print(own)
