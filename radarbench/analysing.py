"""`analyse`: the studies that a task brings along, such as accuracy against bandwidth."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import registry, settings
from .boards.ranking import rank
from .boards.rows import Row
from .choice import ModelName
from .data.dataset import Dataset
from .data.loading import load_data, source_name, source_named
from .definitions import Simulator
from .runner import run

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Study:
    """What the user chose, as `run` takes it. An analysis varies the dataset's settings from there."""

    task: str
    model: ModelName | None = None
    dataset: str | None = None
    data: str | Path | None = None
    meta: str | Path | None = None
    group_by: str | None = None
    budget: str | None = None
    seeds: int = 1
    runs: str | Path | None = None
    quiet: bool = False

    @property
    def provenance(self) -> str:
        """Whether the data is "simulated" or "measured", which every table must say."""
        source = source_named(registry.tasks.get(self.task), settings.parse(self._dataset({}))[0])
        return "simulated" if isinstance(source, Simulator) else "measured"

    def samples(self, **changes: Any) -> Dataset:
        return load_data(self.task, self._dataset(changes), self.data, self.group_by, meta=self.meta)

    def scores(self, usual_model: str, **changes: Any) -> Row:
        """The model's row, over its seeds. Its records are ordinary ones, kept and reused."""
        options: dict[str, Any] = vars(self) | {"model": self.model or usual_model, "dataset": self._dataset(changes)}
        return rank(run(**options))[0].rows[0]

    def _dataset(self, changes: dict[str, Any]) -> str:
        name, given = settings.parse(source_name(self.dataset, self.data))
        return settings.written(name, given | changes)


def rows_of(task: str, name: str, **options: Any) -> list[dict[str, Any]]:
    registry.tasks.get(task)
    return registry.analyses(task).get(name).make(Study(task, **options))


def analyse(task: str, name: str, **options: Any) -> "pd.DataFrame":
    """The table of one of the task's analyses. `options` are the fields of `Study`."""
    import pandas as pd

    return pd.DataFrame(rows_of(task, name, **options))
