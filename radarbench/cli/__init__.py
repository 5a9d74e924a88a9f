"""The command line: thin commands over the public functions."""

import sys
import warnings

import typer

from ..errors import InputError, RunError
from ..text import printable
from . import inspecting, running

app = typer.Typer(
    help="Train, score and rank radar models under one scorer and one cost unit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("list")(inspecting.list_names)
app.command()(running.run)
app.command()(running.predict)
app.command()(running.analyse)
app.command()(inspecting.cost)
app.command()(inspecting.leaderboard)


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
