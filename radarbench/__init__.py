"""A benchmark and leaderboard harness for radar machine learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysing import Study as Study
    from .analysing import analyse as analyse
    from .boards.leaderboard import leaderboard as leaderboard
    from .contract import Boxes as Boxes
    from .contract import Inputs as Inputs
    from .contract import RunContext as RunContext
    from .contract import Samples as Samples
    from .data.dataset import Dataset as Dataset
    from .data.loading import load_data as load_data
    from .definitions import Budget as Budget
    from .definitions import Card as Card
    from .definitions import Report as Report
    from .definitions import Task as Task
    from .errors import InputError as InputError
    from .errors import RunError as RunError
    from .listing import list as list
    from .predicting import predict as predict
    from .pricing import cost as cost
    from .records.schema import Cost as Cost
    from .records.schema import Record as Record
    from .registry import analysis as analysis
    from .registry import card as card
    from .registry import model as model
    from .registry import simulator as simulator
    from .registry import step as step
    from .registry import task as task
    from .runner import run as run
    from .scoring.cost import count_cost as count_cost
    from .spec import Axis as Axis
    from .spec import Spec as Spec
    from .trained import load as load

# Names load on first use, so that registering a plugin or printing help costs no NumPy and no torch.
_HOMES = {
    "analysing": ("Study", "analyse"),
    "boards.leaderboard": ("leaderboard",),
    "contract": ("Boxes", "Inputs", "RunContext", "Samples"),
    "data.dataset": ("Dataset",),
    "data.loading": ("load_data",),
    "definitions": ("Budget", "Card", "Report", "Task"),
    "errors": ("InputError", "RunError"),
    "listing": ("list",),
    "predicting": ("predict",),
    "pricing": ("cost",),
    "records.schema": ("Cost", "Record"),
    "registry": ("analysis", "card", "model", "simulator", "step", "task"),
    "runner": ("run",),
    "scoring.cost": ("count_cost",),
    "spec": ("Axis", "Spec"),
    "trained": ("load",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'radarbench' has no attribute '{name}'")
    return getattr(import_module(f".{_HOME_OF[name]}", __name__), name)


def __dir__() -> Any:
    return sorted(_HOME_OF)
