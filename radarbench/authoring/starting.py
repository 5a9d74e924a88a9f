"""`new`: a small plugin that works as it stands."""

import keyword
import re
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any, Literal

from .. import registry
from ..errors import InputError, unknown
from ..records.store import is_installed
from .copying import editable_copy

TEMPLATES = Path(__file__).parent / "templates"
Sort = Literal["model", "step", "task"]


@dataclass(frozen=True)
class Started:
    files: list[str]
    next_commands: list[str]


def new(sort: Sort, name: str, *, like: str | None = None, torch: bool = False, folder: str | Path = ".") -> Started:
    """A model is a scikit-learn one, or a `torch` classifier, or an editable copy of the built-in `like`."""
    shelves = dict[str, registry.Shelf[Any]](model=registry.models, step=registry.steps, task=registry.tasks)
    if sort not in shelves:
        raise unknown("sort of plugin", sort, shelves)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise InputError(f"'{name}' will not do as a name. Use letters, digits and dashes, as in my-net.")
    if name in [entry.name for entry in shelves[sort].all()]:
        raise InputError(f"A {sort} named '{name}' is already registered. Choose another name.")
    if sort != "model" and (like or torch):
        raise InputError("--from and --torch are for a model.")
    identifier = name.replace("-", "_")
    # A file named after a library would be imported in its place.
    taken = keyword.iskeyword(identifier) or identifier in sys.stdlib_module_names or identifier in ("rb", "nn", "np")
    found = find_spec(identifier)
    installed = found and found.origin and is_installed(Path(found.origin))
    identifier = f"my_{identifier}" if taken or installed else identifier

    def filled(template: str) -> str:
        text = Template((TEMPLATES / f"{template}.txt").read_text("utf-8"))
        return text.substitute(name=name, identifier=identifier, title=identifier.title().replace("_", "") + "Step")

    file, here = f"{identifier}.py", Path(folder)
    if sort == "task":
        files = {f"{name}/radarbench_{file}": filled("task"), f"{name}/pyproject.toml": filled("project")}
        commands = [f"pip install ./{name}", f"radarbench run --task {name} --model logistic"]
    elif like:
        files = {file: editable_copy(adapter := registry.models.get(like), name, identifier)}
        task = "heatmaps" if adapter.kind == "detection" else "TASK"
        commands = [f"radarbench check {file}", f"radarbench run --task {task} --model {file}"]
    else:
        files = {file: filled("step" if sort == "step" else "network" if torch else "estimator")}
        commands = [
            f"radarbench check {file}",
            f"radarbench run --task backscatter --model {file}{'+svm' * (sort == 'step')}",
        ]
    if there := [path for path in files if (here / path).exists()]:
        raise InputError(f"{here / there[0]} exists. Choose another name, or move it.")
    for path, text in files.items():
        (here / path).parent.mkdir(parents=True, exist_ok=True)
        (here / path).write_text(text, "utf-8")
    return Started([str(here / path) for path in files], commands)
