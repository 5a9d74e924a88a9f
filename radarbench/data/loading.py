"""From `--dataset` and `--data` to a dataset with its name and fingerprint."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .. import registry, settings
from ..codehash import code_hash
from ..contract import Array, Watcher
from ..definitions import Card, Simulator, Task
from ..errors import InputError, NotAtHand
from ..hashing import digest
from ..scoring.matching import BoxTable
from ..spec import Spec
from . import storage
from .dataset import Dataset, stacked
from .detection.reader import Reading, read_images
from .evidence import Evidence, gather
from .images import letterbox
from .leaks import groups_by_pattern, identified
from .likeness import thumbnails_of
from .members import member_at
from .meta import Meta
from .sample_files import read_samples
from .truth_table import labels_alone

FILES = "files"
SMALLEST_SIDE, LARGEST_SIDE = 32, 4096


@dataclass(frozen=True)
class DataRequest:
    """The data options of a command.

    Attributes:
        settings: Of the dataset, beside any that its name carries.
        as_made: Leave a simulator's images at their own size.
        truth_only: Labels will do without their samples.
    """

    dataset: str | None = None
    data: str | Path | None = None
    labels: str | Path | None = None
    meta: str | Path | None = None
    group_by: str | None = None
    size: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    as_made: bool = False
    truth_only: bool = False


@dataclass(frozen=True)
class Loaded:
    """A dataset, and where it came from."""

    dataset: Dataset
    name: str
    source: Card | Simulator
    settings: Mapping[str, Any]
    request: DataRequest

    @property
    def simulated(self) -> bool:
        return isinstance(self.source, Simulator)

    @cached_property
    def evidence(self) -> Evidence:
        """A simulator states its groups, and its pixels differ between machines, so they are not consulted."""
        return gather(self.dataset, pixels=not self.simulated)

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
    *,
    labels: str | Path | None = None,
    meta: str | Path | None = None,
) -> Dataset:
    """The dataset that `run` would use with the same arguments, before it is split."""
    return load(registry.tasks.get(task), DataRequest(dataset, data, labels, meta, group_by, size), Watcher()).dataset


def load(task: Task, request: DataRequest, watcher: Watcher) -> Loaded:
    check_size(task, request.size)
    if request.dataset is None and request.data is None and "simulated" not in registry.datasets(task.name).entries:
        names = ", ".join(entry.name for entry in registry.datasets(task.name).all())
        raise InputError(f"'{task.name}' has no simulator. Give --data PATH, alone or with a --dataset ({names}).")
    name, given = settings.parse(source_name(request.dataset, request.data))
    source = source_named(task, name)
    resolved = settings.resolve(source.name, source.maker, {**given, **request.settings})
    meta = Meta.read(member_at(_existing(request.meta, "--meta"))) if request.meta else None
    if isinstance(source, Simulator):
        if request.data is not None or request.labels is not None:
            raise InputError(f"'{source.name}' is generated, so it takes no --data or --labels. Leave one out.")
        dataset = _simulated(task, source, resolved, request, watcher)
        dataset = meta.relabelled(dataset) if meta else dataset
    else:
        path = _find(source, request.data)
        meta = meta or Meta.beside(path)
        dataset = _read(task, source, resolved, path, request, meta)
        name = (path.parent if path.suffix in (".yaml", ".yml") else path).name if name == FILES else name
    if pattern := request.group_by or (source.group_by if isinstance(source, Card) and dataset.has_samples else None):
        dataset = replace(dataset, groups=groups_by_pattern(dataset.ids, pattern))
    return Loaded(meta.described(dataset) if meta else dataset, name, source, resolved, request)


def check_size(task: Task | None, size: int | None) -> None:
    if size is not None and task and task.kind != "detection":
        raise InputError(f"--size is for images, and '{task.name}' is a {task.kind} task.")
    if size is not None and not SMALLEST_SIDE <= size <= LARGEST_SIDE:
        raise InputError(f"--size {size}: give {SMALLEST_SIDE} to {LARGEST_SIDE} pixels.")


def source_name(dataset: str | None, data: str | Path | None) -> str:
    return dataset or ("simulated" if data is None else FILES)


def source_named(task: Task, name: str) -> Card | Simulator:
    """One of the task's datasets. Every task has "files", and every card a reader."""
    shelf = registry.datasets(task.name)
    source = Card(FILES, task.name, "") if name == FILES and name not in shelf.entries else shelf.get(name)
    if isinstance(source, Card) and not source.read:
        return replace(source, read=read_samples if task.kind == "classification" else read_images)
    return source


def _simulated(
    task: Task, source: Simulator, resolved: dict[str, Any], request: DataRequest, watcher: Watcher
) -> Dataset:
    side = (request.size or task.spec.shape[-1]) if task.kind == "detection" and not request.as_made else None
    # Floats differ between machines, so a simulated sample is known by its recipe and not by its values.
    recipe = digest(task.name, source.name, source.version, resolved)

    def make() -> Dataset:
        watcher.say("Generating the simulated data, which is then cached.")
        dataset = _in_square(source.make(**resolved), side)
        digests = [hashlib.sha256(f"{recipe}{name}".encode()).hexdigest()[:32] for name in dataset.ids]
        return replace(dataset, digests=np.array(digests), copies=np.zeros(len(dataset), np.uint64))

    return storage.cached((recipe, side, code_hash(source.make, ["radarbench.data.images"])), make)


def _read(
    task: Task, card: Card, resolved: dict[str, Any], path: Path, request: DataRequest, meta: Meta | None
) -> Dataset:
    assert card.read
    side, labels = request.size or card.size, _existing(request.labels, "--labels") if request.labels else None
    reading = Reading(side, card.classes, labels, (meta.path,) if meta else (), request.truth_only)
    taken = {k: v for k, v in {"reading": reading, "meta": meta}.items() if k in settings.declared(card.read)}
    if labels and "reading" not in taken:
        raise InputError(f"--labels is for boxes drawn on images, which {card.name} does not read. Try --meta.")
    if request.truth_only and task.kind == "classification" and (truth := labels_alone(path, task, card)):
        return truth
    dataset = identified(card.read(path, **resolved, **taken))
    dataset = meta.relabelled(dataset) if meta and "meta" not in taken else dataset
    if task.kind == "detection" and dataset.sizes is None and not request.as_made:
        dataset = _in_square(
            replace(dataset, thumbnails=thumbnails_of(dataset.x, False)), side or max(dataset.spec.shape)
        )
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


def _kept_at(name: str) -> Path:
    """Where a card's data is looked for, without `--data`."""
    return Path(os.environ.get("RADARBENCH_DATA") or "$RADARBENCH_DATA") / name


def _find(card: Card, data: str | Path | None) -> Path:
    kept = [path for path in (_kept_at(card.name), _kept_at(f"{card.name}.zip")) if path.exists()]
    if data is None and not kept:
        raise NotAtHand(f"Where is '{card.name}'? Give --data PATH, or keep it as {_kept_at(card.name)}. {card.source}")
    return _existing(kept[0] if data is None else data, "--data")


def _existing(given: str | Path, option: str) -> Path:
    if not (path := Path(given).expanduser()).exists():
        raise InputError(f"{path}: no such file or folder. Check {option}.")
    return Path(os.path.abspath(path))  # noqa: PTH100 (resolve() would follow a link out of the dataset)


def _in_square(dataset: Dataset, side: int | None) -> Dataset:
    """With its images resized to `side` pixels."""
    if side is None or dataset.sizes is not None:
        return dataset
    x, clean = (
        None if a is None else stacked((letterbox(i, side) for i in a), len(a)) for a in (dataset.x, dataset.clean)
    )
    assert x is not None
    sizes = dataset.image_sizes(np.arange(len(dataset)))
    return replace(dataset, spec=replace(dataset.spec, shape=x.shape[1:]), x=x, clean=clean, sizes=sizes)
