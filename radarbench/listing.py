"""What is installed."""

import builtins
from dataclasses import asdict
from typing import Any

from . import registry
from .definitions import Card
from .errors import unknown
from .settings import defaults

SORTS = ("tasks", "models", "datasets")


def list(sort: str = "models") -> builtins.list[dict[str, Any]]:
    """Describe the registered `tasks`, `models` (steps among them) or `datasets`."""
    if sort == "tasks":
        return [
            {
                "name": t.name,
                "kind": t.kind,
                "rank_by": t.metric,
                "budgets": [*t.budgets],
                "analyses": {each.name: each.summary for each in registry.analyses(t.name).all()},
                "reported": [asdict(report) for report in t.reported],
                "summary": t.summary,
            }
            for t in registry.tasks.all()
        ]
    if sort == "models":
        return [
            {
                "name": adapter.name,
                "role": adapter.role,
                "kind": adapter.kind,
                "settings": {**adapter.training, **defaults(adapter.target)},
                "summary": adapter.summary,
            }
            for adapter in registry.models.all() + registry.steps.all()
        ]
    if sort == "datasets":
        return [
            {"name": entry.name, "task": entry.task, "simulated": not isinstance(entry, Card)}
            | (
                {"settings": defaults(entry.maker), "credit": entry.credit, "source": entry.source}
                if isinstance(entry, Card)
                else {"settings": defaults(entry.make)}
            )
            | {"summary": entry.summary}
            for task in registry.tasks.all()
            for entry in registry.datasets(task.name).all()
        ]
    raise unknown("list", sort, SORTS)
