"""COCO labels: a JSON file for each split, with boxes as left, top, width and height in pixels."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from ...errors import InputError
from ..documents import LARGEST, as_id, read_json
from ..files import split_named
from ..found import class_key
from ..members import member_at
from ..names import Names
from .annotations import Annotations, Entry, Row, class_list
from .folders import Export

Id = int | float | str
NAMED_AS_LABELS = re.compile(r"^_annotations|^instances_[a-z]+\d*$")
NO_CLASS = re.compile(r"_*(background|bg|ignore)_*")


class Image(msgspec.Struct):
    id: Id
    file_name: str = ""
    width: float | None = None
    height: float | None = None


class Annotation(msgspec.Struct):
    image_id: Id
    category_id: Id
    bbox: list[float] | None = None
    iscrowd: bool | float | None = False
    ignore: bool | float | None = False


class Category(msgspec.Struct):
    id: Id
    name: str
    supercategory: str | None = None


class Document(msgspec.Struct):
    images: list[Image]
    categories: list[Category]
    annotations: list[Annotation] = []


def is_coco(file: Path) -> bool:
    """Exports hold other JSON too: notes, settings, results."""
    if NAMED_AS_LABELS.search(file.stem):
        return True  # whatever is in it, so that a damaged one is never passed over
    data = member_at(file).read(LARGEST)
    return data.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] != b"[" and b'"images"' in data


def read_coco(export: Export, files: Sequence[Path], images_needed: bool) -> Annotations:
    """Classes are matched by name across the files. A crowd is a box to ignore."""
    documents = {file: read_json(file, Document) for file in files}
    named = {class_key(c.name): c for document in documents.values() for c in _real_categories(document)}
    index = {key: number for number, key in enumerate(named)}
    entries = [
        entry
        for file, document in documents.items()
        for entry in _entries(export, file, document, index, images_needed)
    ]

    absent = [entry for entry in entries if not entry.image]
    if absent and images_needed and len(absent) < len(entries):
        raise InputError(f"{absent[0].source} lists '{absent[0].name}', which is not there ({len(absent):,} are not).")
    seen: dict[tuple[str, str], str] = {}
    for entry in entries:
        if seen.setdefault((entry.name, entry.split), entry.source) != entry.source:
            raise InputError(f"{seen[entry.name, entry.split]} and {entry.source} both label '{entry.name}'. Give one.")
    if not absent:
        unlisted = len(set(export.samples) - {entry.image for entry in entries})
        export.repairs += {"images that no COCO file lists, left out": unlisted}
    classes = class_list(files[0], (category.name.strip() for category in named.values()))
    return export.annotations(entries, classes, tuple(as_id(category.id) for category in named.values()))


def _real_categories(document: Document) -> list[Category]:
    """In order of id, without an unused one that is the background or, as Roboflow writes it, the others' parent."""
    used = {*map(as_id, {annotation.category_id for annotation in document.annotations})}

    def is_dummy(category: Category) -> bool:
        parent = any(other.supercategory == category.name for other in document.categories if other is not category)
        return bool(NO_CLASS.fullmatch(category.name.lower())) or (parent and as_id(category.id) == "0")

    real = [category for category in document.categories if as_id(category.id) in used or not is_dummy(category)]
    return sorted(real, key=lambda category: as_id(category.id).zfill(20))


def _entries(
    export: Export, file: Path, document: Document, index: dict[str, int], images_needed: bool
) -> Iterator[Entry]:
    label_of = {as_id(category.id): index.get(class_key(category.name)) for category in document.categories}
    rows: dict[str, list[Row]] = {as_id(image.id): [] for image in document.images}
    if len(rows) < len(document.images):
        raise InputError(f"{file}: two images have the same id.")
    named = cache(as_id)
    for number, box in enumerate(document.annotations, 1):
        owner, label = named(box.image_id), label_of.get(named(box.category_id))
        if owner not in rows or label is None:
            what = f"image_id {owner}" if owner not in rows else f"category_id {box.category_id}"
            raise InputError(f"{file}, annotation {number}: the {what} is not declared.")
        if not box.bbox or len(box.bbox) != 4:
            raise InputError(f"{file}, annotation {number}: bbox must be [x, y, width, height], not {box.bbox}.")
        x, y, width, height = box.bbox
        rows[owner].append((label, x, y, x + width, y + height, bool(box.iscrowd or box.ignore)))

    own = next(filter(None, map(split_named, re.split(r"[-_.]", file.stem))), "") or export.split_of(file.parent)
    names = [image.file_name or as_id(image.id) for image in document.images]
    try:
        paths = _located(export, file, own, names)
    except InputError:
        if images_needed:
            raise
        paths = [None] * len(names)  # unrelated pictures near a file of labels
    for image, name, path in zip(document.images, names, paths, strict=True):
        yield Entry(
            name=export.name(path) if path else name.replace("\\", "/"),
            image=path,
            split=own or (export.split_of(path.parent) if path else ""),
            rows=rows[as_id(image.id)],
            frame=(image.width, image.height) if image.width and image.height else None,
            source=str(file),
            alias=as_id(image.id),
        )


def _located(export: Export, file: Path, split: str, names: list[str]) -> list[Path | None]:
    """Where a name recurs, the image in the file's own folder or split is meant."""
    samples, own = export.samples, export.words(file.parent) | {split} - {""}
    closeness = {folder: -len(export.words(folder) ^ own) for folder in {sample.parent for sample in samples}}
    lookup = Names([export.name(s) for s in samples], preference=np.array([closeness[s.parent] for s in samples]))
    return [samples[row] if row >= 0 else None for row in lookup.rows(file, names)]
