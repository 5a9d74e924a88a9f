"""What a user chooses about a board: the task, the data, the split and the budget."""

from dataclasses import dataclass, field, replace
from typing import Any, get_args

from . import registry
from .arena import Arena
from .contract import Watcher
from .data.loading import FILES, DataRequest, Loaded, load
from .data.splits import Split, SplitMode, make_split
from .definitions import Budget, Card, Task
from .errors import InputError, NotAtHand, unknown
from .records.schema import Record


@dataclass(frozen=True)
class Terms:
    """Checked when made; no data is touched until `arena`."""

    task_name: str
    request: DataRequest = field(default_factory=DataRequest)
    split: SplitMode = "safe"
    budget: str | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        budgets = self.task.budgets
        if self.split not in get_args(SplitMode):
            raise unknown("split", self.split, get_args(SplitMode))
        if self.epochs is not None and (self.budget or self.epochs < 1):
            raise InputError("Give --budget or --epochs, not both." if self.budget else "--epochs must be at least 1.")
        if self.epochs is None and self.budget_name not in budgets:
            raise unknown("budget", self.budget_name, budgets)

    @classmethod
    def given(
        cls, task: str, split: SplitMode = "safe", budget: str | None = None, epochs: int | None = None, **data: Any
    ) -> "Terms":
        """From options named as those of `run`."""
        return cls(task, DataRequest(**data), split, budget, epochs)

    @property
    def task(self) -> Task:
        return registry.tasks.get(self.task_name)

    @property
    def budget_name(self) -> str:
        return f"{self.epochs}-epoch" if self.epochs else self.budget or "quick"

    def arena(self, watcher: Watcher) -> Arena:
        loaded = load(self.task, self.request, watcher)
        budget = Budget(epochs=self.epochs) if self.epochs else self.task.budgets[self.budget_name]
        return Arena(self.task, loaded, split_of(loaded, self.split), self.split, self.budget_name, budget)

    @classmethod
    def of(cls, record: Record, where: DataRequest) -> "Terms":
        """Those of a record. `where` has only the places of the user's files, which no record holds."""
        info, board = record.dataset, record.board
        if record.task not in [task.name for task in registry.tasks.all()]:
            raise NotAtHand(f"The task '{record.task}' is not installed.")
        if info.source not in [FILES, *(entry.name for entry in registry.datasets(record.task).all())]:
            raise NotAtHand(f"The dataset '{info.source}' is not installed.")
        needed = [option for option in info.options if option != "--data" or info.source == FILES]
        if lacking := [option for option in needed if not getattr(where, option[2:])]:
            raise NotAtHand(f"This run read '{info.name}' from files. Give {' and '.join(lacking)}.")
        request = replace(
            where,
            dataset=info.source,
            data=None if info.simulated else where.data,
            labels=where.labels if "--labels" in info.options else None,
            meta=where.meta if "--meta" in info.options else None,
            settings=info.params,
            group_by=info.group_by,
            size=info.spec.shape[-1] or None if board.kind == "detection" else None,
            truth_only=record.model.elsewhere,
        )
        if record.model.elsewhere:
            return cls(record.task, request, board.split.mode)
        epochs = board.budget.epochs
        return cls(record.task, request, board.split.mode, None if epochs else board.budget.name, epochs)


def split_of(loaded: Loaded, mode: SplitMode) -> Split:
    official = isinstance(loaded.source, Card) and loaded.source.official_test is not None
    return make_split(loaded.dataset, mode, official, loaded.evidence)
