"""From what the user wrote after `--model` to adapters with resolved settings."""

import importlib.util
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from . import registry, settings
from .codehash import code_hash, own_sources
from .definitions import Adapter, Task
from .errors import InputError, unknown
from .hashing import digest, file_digest
from .records.store import Store
from .search import Search

ModelName = str | Path | Callable[..., Any]
"""`name[settings]`, `step+name`, the path of a `.py` file, or a decorated class or function."""

PUBLISHED_WEIGHTS = ("coco", "imagenet")
TRAINING_SETTINGS = {
    "batch": Annotated[int, Field(ge=2)],  # batch normalisation needs two samples
    "lr": Annotated[float, Field(gt=0, allow_inf_nan=False)],
    "decay": Annotated[float, Field(ge=0, allow_inf_nan=False)],
    "weights": str,
}


@dataclass(frozen=True)
class Part:
    """A model or a step, with its resolved settings.

    Attributes:
        file: Set when it was given by path.
        start: The file of weights that it starts from, or one of `PUBLISHED_WEIGHTS`.
        files: The files that its settings name.
    """

    adapter: Adapter
    settings: Mapping[str, Any]
    file: Path | None = None
    start: Path | str | None = None
    files: Mapping[str, Path] = field(default_factory=dict)

    @property
    def changed(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        usual = {**self.adapter.training, **settings.defaults(self.adapter.target)}
        return {key: value for key, value in self.settings.items() if key not in usual or usual[key] != value}

    @cached_property
    def code(self) -> str:
        wrapped = () if isinstance(self.adapter.target, type) else ("radarbench.wrappers",)
        return code_hash(self.adapter.target, ("radarbench.contract", *wrapped))

    @cached_property
    def sources(self) -> dict[str, str]:
        return own_sources(self.adapter.target)

    @cached_property
    def identity(self) -> str:
        """A hash of the name and settings, in which files count by their content."""
        files = {**self.files, **({"weights": self.start} if isinstance(self.start, Path) else {})}
        return digest(self.adapter.name, {**self.settings, **{key: file_digest(file) for key, file in files.items()}})


@dataclass(frozen=True)
class Choice:
    """Any steps, in order, and then the model, with any `search` over the model's settings."""

    parts: tuple[Part, ...]
    search: Search | None = None

    @property
    def name(self) -> str:
        return "+".join(part.adapter.name for part in self.parts)

    @property
    def label(self) -> str:
        *steps, model = self.parts
        last = settings.written(model.adapter.name, {**model.changed, **(self.search.space if self.search else {})})
        return "+".join([*(settings.written(part.adapter.name, part.changed) for part in steps), last])

    @cached_property
    def code(self) -> str:
        return digest([part.code for part in self.parts])

    @cached_property
    def identity(self) -> str:
        return digest([part.identity for part in self.parts], self.search and vars(self.search))

    def with_settings(self, values: Mapping[str, Any]) -> "Choice":
        """One point of the search."""
        *steps, model = self.parts
        if files := {"weights", *model.files} & values.keys():
            raise InputError(
                f"'{min(files)}' names a file. Write it in the model's name, as in name[{min(files)}=...]."
            )
        return Choice((*steps, replace(model, settings=configured(model.adapter, {**model.changed, **values}))))

    def check_suits(self, task: Task) -> None:
        for adapter in (part.adapter for part in self.parts):
            if adapter.kind not in (None, task.kind):
                raise InputError(
                    f"'{adapter.name}' is for {adapter.kind}, but the task '{task.name}' is {task.kind}. "
                    "`radarbench list models` shows each model's kind."
                )


def choose(model: ModelName, store: Store, folder: Path = Path()) -> Choice:
    """Resolve a model's name. `store` holds the runs that `weights=` may name, and `.py` files are from `folder`."""
    if callable(model):
        known = [adapter for adapter in registry.models.all() if adapter.target is model]
        if not known:
            raise InputError(f"{model.__name__} is not registered. Decorate it with @radarbench.model(...).")
        model = known[0].name
    text = str(model)
    *front, last = [text] if Path(text.partition("[")[0]).is_file() else settings.split_outside_brackets(text, "+")
    parts = [part_named(registry.steps, *settings.parse(step), store, folder) for step in front]
    return Choice((*parts, part_named(registry.models, *settings.parse(last), store, folder)))


def configured(adapter: Adapter, given: Mapping[str, Any]) -> dict[str, Any]:
    """An adapter's resolved settings. A function may return a torch module, so it takes the loop's too."""
    extra = None if isinstance(adapter.target, type) or adapter.role == "step" else TRAINING_SETTINGS
    return {**adapter.training, **settings.resolve(adapter.name, adapter.target, given, extra)}


def _run_file(file: Path) -> list[Adapter]:
    """Run a `.py` file, and give the models and steps that it defines."""
    if not file.is_file():
        raise InputError(f"{file}: no such file.")
    name = f"radarbench_file_{file.stem.replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # for the modules beside it, which it may import at any time
    with registry.captured() as found:
        # Not through the loader, whose bytecode cache misses an edit made within the same second.
        exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), vars(module))
    return found


def part_named(shelf: registry.Shelf[Adapter], name: str, given: Mapping[str, Any], store: Store, folder: Path) -> Part:
    if name.lower().endswith((".yaml", ".yml")):
        name, given = "ultralytics", {"config": settings.Typed(name), **given}
    path, dot_py, wanted = name.rpartition(".py")
    file = (folder / Path(path + dot_py).expanduser()).resolve() if dot_py and wanted[:1] in ("", ":") else None
    adapter = adapter_in(file, shelf.sort, wanted[1:]) if file else shelf.get(name)
    return part_of(adapter, given, store, file)


def part_of(adapter: Adapter, given: Mapping[str, Any], store: Store, file: Path | None = None) -> Part:
    """With the files that its settings name."""
    resolved = configured(adapter, given)
    files = {key: Path(resolved[key]).expanduser() for key in settings.file_settings(adapter.target)}
    for key, own in files.items():
        if not own.is_file():
            raise InputError(f"{adapter.name}[{key}={own}]: no such file.")
    weights, start = resolved.get("weights"), None
    if weights and "weights" not in settings.parameters(adapter.target):
        start = weights.lower() if weights.lower() in PUBLISHED_WEIGHTS else store.weights(weights)
    elif isinstance(weights, str) and Path(weights).is_file():
        start = Path(weights)
    return Part(adapter, resolved, file, start, files)


def adapter_in(file: Path, role: str, wanted: str) -> Adapter:
    """The model or step named `wanted` in a `.py` file, or with no name its only one."""
    found = {adapter.name: adapter for adapter in _run_file(file) if adapter.role == role}
    if not found:
        raise InputError(f"{file} defines no {role}. Decorate one with @radarbench.{role}(...).")
    if wanted and wanted not in found:
        raise unknown(f"{role} in {file.name}", wanted, found)
    if not wanted and len(found) > 1:
        raise InputError(f"{file} defines {', '.join(found)}. Pick one, as in '{file.name}:{min(found)}'.")
    return found[wanted or min(found)]
