"""A dataset in the cache: arrays that open memory-mapped, and a small table of the rest."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from ..contract import Boxes
from ..hashing import digest
from ..scoring.matching import BoxTable
from ..spec import Spec
from . import cache
from .dataset import Dataset
from .leaks import identified

LAYOUT = 2
COLUMNS = ("ids", "groups", "splits", "paired", "sizes", "digests", "copies")


def cached(key: object, make: Callable[[], Dataset]) -> Dataset:
    """The dataset that `make` gives, made only once for each `key`."""
    entry = cache.root() / "datasets" / digest(LAYOUT, key)[:32]
    return _open(cache.filled(entry, lambda folder: _write(identified(make()), folder)))


def _write(dataset: Dataset, folder: Path) -> None:
    np.save(folder / "x.npy", dataset.x)
    if dataset.clean is not None:
        np.save(folder / "clean.npy", dataset.clean)
    table: dict[str, Any] = {name: getattr(dataset, name) for name in COLUMNS if getattr(dataset, name) is not None}
    table |= {f"tags.{name}": values for name, values in dataset.tags.items()}
    table |= {f"aux.{name}": values for name, values in dataset.aux.items()}
    if isinstance(dataset.y, list):
        flat = BoxTable.of(dataset.y)
        table |= {
            "image": flat.image,
            "xyxy": flat.boxes.xyxy,
            "y": flat.boxes.labels,
            "ignore": flat.boxes.ignore,
        }
    else:
        table["y"] = dataset.y
    np.savez(folder / "table.npz", **table)
    (folder / "spec.json").write_bytes(TypeAdapter(Spec).dump_json(dataset.spec))
    (folder / "remarks.json").write_text(json.dumps({"repairs": dataset.repairs, "notes": dataset.notes}), "utf-8")


def _open(folder: Path) -> Dataset:
    with np.load(folder / "table.npz") as file:
        table = dict(file)
    x, y = np.load(folder / "x.npy", "r"), table["y"]
    if "image" in table:
        y = BoxTable(table["image"], Boxes(table["xyxy"], y, ignore=table["ignore"])).split(len(x))
    return Dataset(
        spec=TypeAdapter(Spec).validate_json((folder / "spec.json").read_bytes()),
        x=x,
        y=y,
        clean=np.load(folder / "clean.npy", "r") if (folder / "clean.npy").exists() else None,
        tags={name[5:]: values for name, values in table.items() if name.startswith("tags.")},
        aux={name[4:]: values for name, values in table.items() if name.startswith("aux.")},
        **json.loads((folder / "remarks.json").read_text("utf-8")),
        **{name: table[name] for name in COLUMNS if name in table},
    )
