"""The two ways a command fails without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from typing import Any


class InputError(ValueError):
    """Something the user gave is wrong. The message names the input, the cause and the fix. Exit 2."""


class NotAtHand(InputError):
    """A dataset is needed, and nothing says where it is."""


class RunError(RuntimeError):
    """The input was sound but the run failed, as when training diverges. Exit 1."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`: it gives the nearest ones, or else all of them."""
    names = sorted(valid)
    if near := get_close_matches(name.lower(), names, n=3):
        hint = f"Did you mean {' or '.join(near)}?"
    else:
        hint = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return InputError(f"Unknown {what} '{name}'. {hint}")


def extra(module: str, name: str) -> Any:
    """A module that comes with the extra `name`."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"This needs {module}. In radarbench's folder, run: pip install '.[{name}]'") from error
