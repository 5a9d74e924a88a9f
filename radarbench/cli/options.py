"""The options that several commands share, and how results reach stdout."""

import json
import sys
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Runs = Annotated[Path | None, Option(help="The folder of runs. Default: $RADARBENCH_RUNS, else ./runs.")]
TaskName = Annotated[str, Option("--task", help="See `radarbench list tasks`.")]
Size = Annotated[int | None, Option(help="The side of a detector's square input, in pixels.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
DatasetName = Annotated[str | None, Option("--dataset", help="See `radarbench list datasets`. Default: the simulator.")]
Data = Annotated[Path | None, Option(help="The dataset's folder or file.")]
GroupBy = Annotated[str | None, Option(help="A regular expression that finds the recording in a name.")]
BudgetName = Annotated[str | None, Option("--budget", help="smoke, quick (the default), standard or full.")]
Seeds = Annotated[int, Option(help="How many seeds to run.")]
MODEL_HELP = "A name, 'name[key=value,...]', step+name, or a .py file."


def stdout_kept_clear() -> AbstractContextManager[Any]:
    """Send what plugins print to stderr, so that stdout holds only the result."""
    return redirect_stdout(sys.stderr)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=1, allow_nan=False))


def show(*renderables: Any) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    for renderable in renderables:
        console.print(renderable)
