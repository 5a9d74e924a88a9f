"""From `--dataset` and `--data` to a dataset with its name and fingerprint."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .. import registry, settings
from ..codehash import code_hash
from ..contract import Array, Watcher
from ..definitions import Card, Simulator, Task
from ..errors import InputError
from ..hashing import digest
from ..scoring.matching import BoxTable
from ..spec import Spec
from . import storage
from .dataset import Dataset
from .images import letterbox
from .leaks import groups_by_pattern, identified
from .sample_files import read_samples
from .yolo import read_yolo

FILES = "files"
SMALLEST_SIDE, LARGEST_SIDE = 32, 4096


@dataclass(frozen=True)
class DataRequest:
    """The data options of a command."""

    dataset: str | None = None
    data: str | Path | None = None
    group_by: str | None = None
    size: int | None = None


@dataclass(frozen=True)
class Loaded:
    """A dataset, and where it came from."""

    dataset: Dataset
    name: str
    source: Card | Simulator
    settings: Mapping[str, Any]

    @cached_property
    def contents(self) -> Array:
        """(samples,) a hash of each sample together with its targets."""
        dataset = self.dataset
        if isinstance(dataset.y, list):
            table = BoxTable.of(dataset.y).in_order()
            rows = np.c_[table.boxes.labels, table.boxes.ignore, np.round(table.boxes.xyxy * 100)].astype("<i8")
            targets = np.split(rows, np.searchsorted(table.image, range(1, len(dataset))))
        else:
            targets = list(dataset.y.astype("<i8"))
        pairs = zip(dataset.digests.tolist(), targets, strict=True)
        return np.array([hashlib.sha256(sample.encode() + own.tobytes()).hexdigest()[:32] for sample, own in pairs])

    @cached_property
    def fingerprint(self) -> str:
        return digest(sorted(self.contents.tolist()))[:32]


def load_data(
    task: str,
    dataset: str | None = None,
    data: str | Path | None = None,
    group_by: str | None = None,
    size: int | None = None,
) -> Dataset:
    """The dataset that `run` would use with the same arguments, before it is split."""
    return load(registry.tasks.get(task), DataRequest(dataset, data, group_by, size), Watcher()).dataset


def load(task: Task, request: DataRequest, watcher: Watcher) -> Loaded:
    check_size(task, request.size)
    if request.dataset is None and request.data is None and "simulated" not in registry.datasets(task.name).entries:
        names = ", ".join(entry.name for entry in registry.datasets(task.name).all())
        raise InputError(f"'{task.name}' has no simulator. Give --data PATH, alone or with a --dataset ({names}).")
    name, given = settings.parse(source_name(request.dataset, request.data))
    source = source_named(task, name)
    if isinstance(source, Simulator):
        if request.data is not None:
            raise InputError(f"'{source.name}' is generated, so it takes no --data. Leave one of the two out.")
        resolved = settings.resolve(source.name, source.make, given)
        dataset = _simulated(task, source, resolved, request.size, watcher)
    else:
        resolved = settings.resolve(source.name, source.read, given)
        path = _find(source, request.data)
        dataset = _read(task, source, resolved, path, request.size)
        name = (path.parent if path.suffix in (".yaml", ".yml") else path).name if name == FILES else name
    if pattern := request.group_by or (source.group_by if isinstance(source, Card) else None):
        dataset = replace(dataset, groups=groups_by_pattern(dataset.ids, pattern))
    return Loaded(dataset, name, source, resolved)


def check_size(task: Task | None, size: int | None) -> None:
    if size is not None and task and task.kind != "detection":
        raise InputError(f"--size is for images, and '{task.name}' is a {task.kind} task.")
    if size is not None and not SMALLEST_SIDE <= size <= LARGEST_SIDE:
        raise InputError(f"--size {size}: give {SMALLEST_SIDE} to {LARGEST_SIDE} pixels.")


def source_name(dataset: str | None, data: str | Path | None) -> str:
    return dataset or ("simulated" if data is None else FILES)


def source_named(task: Task, name: str) -> Card | Simulator:
    """One of the task's datasets. Every task has "files", and every card for classification a reader."""
    shelf = registry.datasets(task.name)
    source = Card(FILES, task.name, "") if name == FILES and name not in shelf.entries else shelf.get(name)
    if isinstance(source, Card) and not source.read and task.kind == "classification":
        return replace(source, read=read_samples)
    return source


def _simulated(task: Task, source: Simulator, resolved: dict[str, Any], size: int | None, watcher: Watcher) -> Dataset:
    side = (size or task.spec.shape[-1]) if task.kind == "detection" else None
    # Floats differ between machines, so a simulated sample is known by its recipe and not by its values.
    recipe = digest(task.name, source.name, source.version, resolved)

    def make() -> Dataset:
        watcher.say("Generating the simulated data, which is then cached.")
        dataset = _in_square(source.make(**resolved), side)
        digests = [hashlib.sha256(f"{recipe}{name}".encode()).hexdigest()[:32] for name in dataset.ids]
        return replace(dataset, digests=np.array(digests), copies=np.zeros(len(dataset), np.uint64))

    return storage.cached((recipe, side, code_hash(source.make, ["radarbench.data.images"])), make)


def _read(task: Task, card: Card, resolved: dict[str, Any], path: Path, size: int | None) -> Dataset:
    side = size or card.size
    dataset = identified(card.read(path, **resolved)) if card.read else read_yolo(path, side, card.classes)
    if task.kind == "detection":
        dataset = _in_square(dataset, side or max(dataset.spec.shape))
    if card.classes and len(card.classes) != len(dataset.spec.classes):
        raise InputError(
            f"{path} has the classes {', '.join(dataset.spec.classes)}, but {card.name} has {', '.join(card.classes)}."
        )
    spec = replace(dataset.spec, classes=card.classes or dataset.spec.classes)
    return replace(dataset, spec=replace(spec, **{**_traits(task, spec), **card.traits}))


def _traits(task: Task, own: Spec) -> dict[str, Any]:
    """What the task knows about samples like these, and their files do not say."""
    usual = task.spec
    if task.kind == "detection":
        return {} if own.flips else {"flips": usual.flips, "zoom": usual.zoom, "shift": usual.shift}
    named = {"positive": own.positive or next((n for n in own.classes if n.casefold() == usual.positive), "")}
    if own.shape == usual.shape and own.is_complex == usual.is_complex and not any(a.points for a in own.axes):
        return {"axes": usual.axes, "flips": usual.flips, **named}
    return named


def _find(card: Card, data: str | Path | None) -> Path:
    home = Path(os.environ.get("RADARBENCH_DATA") or "$RADARBENCH_DATA")
    kept = [path for path in (home / card.name, home / f"{card.name}.zip") if path.exists()]
    if data is None and not kept:
        raise InputError(f"Where is '{card.name}'? Give --data PATH, or keep it as {home / card.name}. {card.source}")
    path = kept[0] if data is None else Path(data).expanduser()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check --data.")
    return Path(os.path.abspath(path))  # noqa: PTH100 (resolve() would follow a link out of the dataset)


def _in_square(dataset: Dataset, side: int | None) -> Dataset:
    """With its images resized to `side` pixels."""
    if side is None or dataset.sizes is not None:
        return dataset
    x, clean = (None if a is None else np.stack([letterbox(i, side) for i in a]) for a in (dataset.x, dataset.clean))
    assert x is not None
    sizes = dataset.image_sizes(np.arange(len(dataset)))
    return replace(dataset, spec=replace(dataset.spec, shape=x.shape[1:]), x=x, clean=clean, sizes=sizes)
