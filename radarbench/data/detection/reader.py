"""A user's own images with boxes: finds the labels' format, and makes the dataset."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...contract import Array
from ...errors import InputError
from ...hashing import digest
from ...spec import IMAGE_AXES, Spec
from ..dataset import Dataset
from ..files import files_under
from ..images import MATRICES, SUFFIXES, Decoded, decode_all, default_side
from ..unpacking import unpacked
from .annotations import FRACTIONS, Annotations
from .coco import is_coco, read_coco
from .folders import Export
from .renders import joined
from .voc import read_voc
from .yolo import read_yolo
from .yolo_config import Config

Format = Literal["auto", "yolo", "coco", "voc"]
UNKNOWN_SIDE = 10_000
"""Stands in for the size of images of which only fractions are known. No overlap depends on it."""


@dataclass(frozen=True)
class Reading:
    """What a command asks of a reader of images.

    Attributes:
        side: The input size; None for one that suits the images.
        classes: A card's names, for labels that have only numbers.
        labels: An export that holds the labels, where `--data` has only the samples.
        skipped: Files that are no part of the data, such as `--meta`.
        truth_only: Labels will do without their images.
    """

    side: int | None = None
    classes: tuple[str, ...] = ()
    labels: Path | None = None
    skipped: Collection[Path] = ()
    truth_only: bool = False


def read_images(path: Path, reading: Reading, format: Format = "auto") -> Dataset:
    """Your own images or matrices, with YOLO, COCO or Pascal VOC labels, zipped or not."""
    with unpacked(path) as place:
        if not reading.labels:
            export, found = find_annotations(place, reading, format, fenced=place != path)
            return dataset_of(found, reading, export)
        if not place.is_dir():
            raise InputError(f"{path}: with --labels, --data is the folder or zip of the samples.")
        export = Export(place, reading.skipped)
        with unpacked(reading.labels) as labels:
            found = find_annotations(labels, replace(reading, truth_only=True), format, labels != reading.labels)[1]
            samples = [file for file in export.with_suffixes(MATRICES) if not export.is_twin(file)] or export.samples
            return dataset_of(joined(found, export, samples), reading, export)


def find_annotations(path: Path, reading: Reading, format: Format, fenced: bool = False) -> tuple[Export, Annotations]:
    """`path` is a dataset's folder, its YAML file, or one COCO file."""
    suffix = path.suffix.lower() * path.is_file()
    if path.is_file() and suffix not in (".json", ".yaml", ".yml"):
        raise InputError(f"{path} is not a dataset. Give its folder or zip, its data.yaml, or its COCO .json file.")
    root = path.parent if suffix else path
    if suffix == ".json":
        export = Export(root.parent if root.name.lower() == "annotations" else root, reading.skipped)
        return export, read_coco(export, [path], not reading.truth_only)

    fence = root if fenced else None
    candidates = [file for file in sorted(root.glob("[!.]*")) if file.suffix.lower() in (".yaml", ".yml")]
    config = Config(path) if suffix else Config.among(candidates, fence)
    export = Export(root, reading.skipped, () if fenced else _outside(root, config))
    documents = [file for file in export.files[".json"] if is_coco(file)]
    readers = {
        "coco": lambda: read_coco(export, documents, not reading.truth_only),
        "voc": lambda: read_voc(export),
        "yolo": lambda: read_yolo(export, config, reading.classes),
    }
    if format != "auto" or config:
        return export, readers["yolo" if format == "auto" else format]()
    reach = _reach(export, documents)
    # Of formats that label equally many images, one that names its classes is the safer.
    best = max(reach, key=reach.__getitem__) if any(reach.values()) else "yolo"
    found = readers[best]()
    if others := [f"{name.upper()} labels for {count:,}" for name, count in reach.items() if count and name != best]:
        found.notes.append(f"Read the {best.upper()} labels. There are also {' and '.join(others)} images.")
    return export, found


def _reach(export: Export, documents: Sequence[Path]) -> dict[str, int]:
    """For how many images each format has labels."""
    stems = {file.stem.lower() for file in export.samples}
    reach = {"coco": sum(file.read_bytes().count(b'"file_name"') or 1 for file in documents)}
    for name, suffix in (("voc", ".xml"), ("yolo", ".txt")):
        reach[name] = sum(not stems or file.stem.lower() in stems for file in export.labels(suffix))
    return reach


def _outside(root: Path, config: Config | None) -> Iterator[Path]:
    """Files of the dataset that lie elsewhere: what its YAML points to, and `labels` in place of `images`."""
    images = [image for image, _ in config.images(Counter()) if not image.is_relative_to(root)] if config else []
    yield from dict.fromkeys(images)
    for folder in sorted({root, *(image.parent for image in images)}):
        parts = folder.parts
        places = [n for n, part in enumerate(parts) if part.lower() == "images"][-1:]
        for labels in (folder, *(Path(*parts[:n], "labels", *parts[n + 1 :]) for n in places)):
            yield from files_under(labels, [".txt"]) if not labels.is_relative_to(root) else ()


def dataset_of(found: Annotations, reading: Reading, export: Export | None = None) -> Dataset:
    """With the images decoded; or if they are absent and may be, with samples that hold no values."""
    entries, known = found.entries, dict[str, Any]()
    images = [entry.image for entry in entries if entry.image]
    if entries and len(images) == len(entries):
        decoded = decode_all(images, reading.side or default_side(images))
        known |= (
            vars(decoded)
            | {"files": [(image,) for image in images]}
            | (_twins(export, images, decoded) if export else {})
        )
    elif entries and reading.truth_only:
        unsized = any(entry.frame == FRACTIONS for entry in entries)
        sizes = [(UNKNOWN_SIDE,) * 2 if unsized or not entry.frame else entry.frame for entry in entries]
        known |= {"x": np.empty((len(entries), 0, 0, 0), np.uint8), "sizes": np.round(sizes).astype(int)}
        known |= {"digests": np.array([digest(entry.name) for entry in entries]), "in_pixels": not unsized}
    else:
        raise InputError(f"{found.place} holds no images ({', '.join(SUFFIXES)}).")
    return Dataset(
        spec=Spec(known["x"].shape[1:], found.classes, IMAGE_AXES, known["x"].dtype.name),
        y=found.boxes(known["sizes"]),
        ids=np.array([entry.name for entry in entries]),
        splits=np.array([entry.split for entry in entries]),
        aliases=[entry.alias for entry in entries] if entries[0].alias else (),
        class_ids=found.class_ids,
        repairs=dict(found.repairs),
        notes=found.notes,
        **known,
    )


def _twins(export: Export, images: Sequence[Path], noisy: Decoded) -> dict[str, Array]:
    """The noise-free twins, in which an image without one stands for itself; and which images have one."""
    if not (twins := [file for file in export.with_suffixes(SUFFIXES) if export.is_twin(file)]):
        return {}
    twin_of = export.paired(dict.fromkeys(images), twins)
    twins, paired = [twin_of.get(image, image) for image in images], np.array([image in twin_of for image in images])
    clean = decode_all(twins, noisy.x.shape[-1])
    unlike = (clean.sizes != noisy.sizes).any(1) | ((clean.x.shape, clean.x.dtype) != (noisy.x.shape, noisy.x.dtype))
    if (unlike := unlike & paired).any():
        first = int(unlike.argmax())
        raise InputError(f"{twins[first]} differs from {images[first]} in size, channels or depth.")
    return {"clean": clean.x, "paired": paired} if twin_of else {}
