"""The command line: thin commands over the public functions."""

import sys
import warnings
from collections.abc import Callable

import typer

from ..errors import InputError, RunError
from ..text import printable
from . import data, models, publishing, running


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )


app = _group("Train, score and rank radar models under one scorer and one cost unit.")
app.command("list")(models.list_names)
COMMANDS: tuple[Callable[..., None], ...] = (
    *(running.run, running.score, running.sweep, running.tune, running.analyse, data.audit),
    *(models.predict, models.export, models.cost, models.new, models.check),
    *(publishing.leaderboard, publishing.compare, publishing.plot, publishing.site),
    *(publishing.submit, publishing.verify, publishing.reproduce),
)
for command in COMMANDS:
    app.command()(command)
app.add_typer(data_commands := _group("Look at, write out, fetch or make a dataset."), name="data")
data_commands.command("show")(data.show_data)
for command in (data.export, data.get, data.heatmaps):
    data_commands.command()(command)


def main(arguments: list[str] | None = None) -> None:
    """Bad input exits 2 and a failed run 1, with a message. An adapter's own exception keeps its traceback."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _complain(f"Warning: {message}")
        try:
            app(arguments, prog_name="radarbench")
        except (InputError, RunError) as error:
            _complain(f"Error: {error}")
            sys.exit(2 if isinstance(error, InputError) else 1)
        except OSError as error:
            _complain(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
            wrong_path = FileNotFoundError | FileExistsError | NotADirectoryError | IsADirectoryError | PermissionError
            sys.exit(2 if isinstance(error, wrong_path) else 1)


def _complain(message: str) -> None:
    print(printable(message), file=sys.stderr)
