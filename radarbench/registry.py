"""The names of tasks, datasets, models and steps. Built-ins and plugins come in by the same door."""

import inspect
import pkgutil
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, get_args

from .definitions import Adapter, Analysis, Card, Citation, Simulator, Task
from .errors import InputError, unknown
from .spec import Kind

ENTRY_POINT_GROUP = "radarbench"


class Shelf[Entry: (Task, Adapter, Analysis, Card | Simulator)]:
    """The registered entries of one sort. Installed plugins load only when the built-ins lack a name."""

    def __init__(self, sort: str):
        self.sort = sort
        self.entries: dict[str, Entry] = {}

    def check_free(self, entry: Entry) -> None:
        # The same definition may come again, as when a notebook cell is run twice.
        if _origin(self.entries.get(entry.name, entry)) != _origin(entry):
            raise InputError(f"A {self.sort} named '{entry.name}' is already registered. Choose another name.")

    def add(self, entry: Entry) -> None:
        _load_built_ins()
        self.check_free(entry)
        self.entries[entry.name] = entry

    def get(self, name: str) -> Entry:
        _load_built_ins()
        if name not in self.entries:
            _load_installed()
        if name not in self.entries:
            raise unknown(self.sort, name, self.entries)
        return self.entries[name]

    def all(self) -> list[Entry]:
        _load_built_ins()
        _load_installed()
        return [self.entries[name] for name in sorted(self.entries)]


tasks: Shelf[Task] = Shelf("task")
models: Shelf[Adapter] = Shelf("model")
steps: Shelf[Adapter] = Shelf("step")
_datasets: dict[str, Shelf[Card | Simulator]] = {}
_analyses: dict[str, Shelf[Analysis]] = {}
_captures: list[list[Adapter]] = []


def datasets(task: str) -> Shelf[Card | Simulator]:
    """One task's datasets."""
    return _datasets.setdefault(task, Shelf(f"{task} dataset"))


def analyses(task: str) -> Shelf[Analysis]:
    """One task's analyses."""
    return _analyses.setdefault(task, Shelf(f"{task} analysis"))


def model[Target: Callable[..., Any]](
    name: str,
    *,
    kind: Kind,
    batch: int | None = None,
    lr: float | None = None,
    cite: Citation | None = None,
    search: Mapping[str, str] | None = None,
    control: bool = False,
) -> Callable[[Target], Target]:
    """Register a class with `fit` and `predict`, or a function that returns an estimator or a torch module.

    Its parameters are its settings. `batch` and `lr` are a torch module's own defaults for training.
    """
    if kind not in get_args(Kind):
        raise unknown("kind", kind, get_args(Kind))
    training = {key: value for key, value in {"batch": batch, "lr": lr}.items() if value is not None}
    extras = (training, (cite,) if cite else (), search or {}, control)
    return _registering(lambda target: _add(Adapter(name, "model", kind, _summary(target), target, *extras)))


def step[Target: Callable[..., Any]](
    name: str, *, kind: Kind | None = None, cite: Citation | None = None
) -> Callable[[Target], Target]:
    """Register preprocessing, a class with `fit` and `transform`, for use as `step+model`."""
    cited = (cite,) if cite else ()
    return _registering(lambda target: _add(Adapter(name, "step", kind, _summary(target), target, cite=cited)))


def simulator[Target: Callable[..., Any]](
    name: str = "simulated", *, task: str, version: int
) -> Callable[[Target], Target]:
    """Register a function that returns a `Dataset`. The one named "simulated" is its task's default."""
    return _registering(lambda make: datasets(task).add(Simulator(name, task, _summary(make), version, make)))


def analysis[Target: Callable[..., Any]](name: str, *, task: str) -> Callable[[Target], Target]:
    """Register a function that takes a `Study` and returns a table's rows, for `radarbench analyse`."""
    return _registering(lambda make: analyses(task).add(Analysis(name, task, _summary(make), make)))


def task(definition: Task) -> None:
    """Register a task."""
    tasks.add(definition)


def card(definition: Card) -> None:
    """Register a real dataset."""
    datasets(definition.task).add(definition)


@contextmanager
def captured() -> Iterator[list[Adapter]]:
    """Collect the models and steps that are registered meanwhile, and keep them off the shelves."""
    _load_built_ins()
    _captures.append([])
    try:
        yield _captures[-1]
    finally:
        _captures.pop()


def _add(adapter: Adapter) -> None:
    shelf = models if adapter.role == "model" else steps
    if _captures:
        shelf.check_free(adapter)
        _captures[-1].append(adapter)
    else:
        shelf.add(adapter)


def _registering[Target: Callable[..., Any]](register: Callable[[Any], None]) -> Callable[[Target], Target]:
    def decorate(target: Target) -> Target:
        register(target)
        return target

    return decorate


def _summary(target: object) -> str:
    return inspect.cleandoc(target.__doc__ or "").partition("\n")[0]


def _origin(entry: Task | Adapter | Analysis | Card | Simulator) -> object:
    if isinstance(entry, Task | Card):
        return entry
    target = entry.target if isinstance(entry, Adapter) else entry.make
    return inspect.getmodulename(getattr(inspect.getmodule(target), "__file__", "")), target.__qualname__


_built_ins_started = False


def _load_built_ins() -> None:
    global _built_ins_started  # set first, because each built-in comes back here as it registers
    if not _built_ins_started:
        _built_ins_started = True
        for package in ("radarbench.tasks", "radarbench.baselines"):
            for found in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
                _load(found.name, import_module, found.name)


@cache
def _load_installed() -> None:
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINT_GROUP):
        _load(point.name, point.load)


def _load(name: str, load: Callable[..., object], *arguments: str) -> None:
    try:
        load(*arguments)
    except Exception as error:
        warnings.warn(f"The plugin '{name}' failed to load and is left out: {error!r}", stacklevel=1)
