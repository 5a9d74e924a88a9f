"""A benchmark and leaderboard harness for radar machine learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysing import Study as Study
    from .analysing import analyse as analyse
    from .authoring.checking import check as check
    from .authoring.portable import export as export
    from .authoring.starting import new as new
    from .boards.comparing import compare as compare
    from .boards.leaderboard import leaderboard as leaderboard
    from .boards.leaderboard import table as table
    from .boards.site.building import site as site
    from .contract import Boxes as Boxes
    from .contract import Inputs as Inputs
    from .contract import RunContext as RunContext
    from .contract import Samples as Samples
    from .curation.audit import audit as audit
    from .curation.audit import show_data as show_data
    from .curation.captures import make_heatmaps as make_heatmaps
    from .curation.export import export_data as export_data
    from .curation.fetch import get_data as get_data
    from .data.dataset import Dataset as Dataset
    from .data.loading import load_data as load_data
    from .definitions import Budget as Budget
    from .definitions import Card as Card
    from .definitions import Citation as Citation
    from .definitions import Report as Report
    from .definitions import Task as Task
    from .drawing.plotting import plot as plot
    from .errors import InputError as InputError
    from .errors import RunError as RunError
    from .listing import list as list
    from .outside.scoring import score as score
    from .predicting import predict as predict
    from .pricing import cost as cost
    from .records.reproducing import reproduce as reproduce
    from .records.schema import Cost as Cost
    from .records.schema import Record as Record
    from .records.submitting import submit as submit
    from .records.verifying import verify as verify
    from .registry import analysis as analysis
    from .registry import card as card
    from .registry import model as model
    from .registry import simulator as simulator
    from .registry import step as step
    from .registry import task as task
    from .runner import run as run
    from .runner import tune as tune
    from .scoring.cost import count_cost as count_cost
    from .spec import Axis as Axis
    from .spec import Spec as Spec
    from .sweeps.sweeping import sweep as sweep
    from .trained import load as load

# Names load on first use, so that registering a plugin or printing help costs no NumPy and no torch.
_HOMES = {
    "analysing": ("Study", "analyse"),
    "authoring.checking": ("check",),
    "authoring.portable": ("export",),
    "authoring.starting": ("new",),
    "boards.comparing": ("compare",),
    "boards.leaderboard": ("leaderboard", "table"),
    "boards.site.building": ("site",),
    "contract": ("Boxes", "Inputs", "RunContext", "Samples"),
    "curation.audit": ("audit", "show_data"),
    "curation.captures": ("make_heatmaps",),
    "curation.export": ("export_data",),
    "curation.fetch": ("get_data",),
    "data.dataset": ("Dataset",),
    "data.loading": ("load_data",),
    "definitions": ("Budget", "Card", "Citation", "Report", "Task"),
    "drawing.plotting": ("plot",),
    "errors": ("InputError", "RunError"),
    "listing": ("list",),
    "outside.scoring": ("score",),
    "predicting": ("predict",),
    "pricing": ("cost",),
    "records.reproducing": ("reproduce",),
    "records.schema": ("Cost", "Record"),
    "records.submitting": ("submit",),
    "records.verifying": ("verify",),
    "registry": ("analysis", "card", "model", "simulator", "step", "task"),
    "runner": ("run", "tune"),
    "scoring.cost": ("count_cost",),
    "spec": ("Axis", "Spec"),
    "sweeps.sweeping": ("sweep",),
    "trained": ("load",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'radarbench' has no attribute '{name}'")
    return getattr(import_module(f".{_HOME_OF[name]}", __name__), name)


def __dir__() -> Any:
    return sorted(_HOME_OF)
