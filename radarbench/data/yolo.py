"""The reader for YOLO-format detection datasets."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ..contract import Array, Boxes
from ..errors import InputError
from ..spec import IMAGE_AXES, Spec
from .dataset import Dataset
from .images import SUFFIXES, Decoded, decode_all, default_side
from .yolo_labels import read_labels
from .yolo_layout import NAME_FILES, Layout, clean_folders, find_layout, label_folders


def read_yolo(path: Path, side: int | None = None, classes: tuple[str, ...] = ()) -> Dataset:
    """Read a dataset at `side` pixels. `classes` replace the names that it gives."""
    repairs: Counter[str] = Counter()
    layout = find_layout(path, repairs)
    layout = replace(layout, images=sorted(set(layout.images), key=lambda pair: (pair[0].as_posix(), pair[1])))
    classes = classes or layout.classes
    images, splits = zip(*layout.images, strict=True)
    fractions = [
        read_labels(file, len(classes) or None, repairs) if file else Boxes([], [])
        for file in _label_files(layout, repairs)
    ]
    if not any(map(len, fractions)):
        raise InputError(f"{layout.root}: its label files hold no boxes, so there is nothing to learn or score.")
    classes = classes or tuple(map(str, range(1 + max(boxes.labels.max(initial=0) for boxes in fractions))))

    decoded = decode_all(images, side or default_side(images))
    dtype = "uint8" if decoded.x.dtype == np.uint8 else "float32"
    clean, paired = _twins(images, decoded)
    return Dataset(
        clean=clean,
        paired=paired,
        spec=Spec(decoded.x.shape[1:], classes, IMAGE_AXES, dtype),  # type: ignore[arg-type]
        x=decoded.x,
        y=[boxes.scaled(*size) for boxes, size in zip(fractions, decoded.sizes, strict=True)],
        ids=np.array([os.path.relpath(image, layout.root).replace(os.sep, "/") for image in images]),
        splits=np.array(splits),
        sizes=decoded.sizes,
        digests=decoded.digests,
        copies=decoded.copies,
        repairs=dict(repairs),
    )


def _twins(images: Sequence[Path], noisy: Decoded) -> tuple[Array | None, Array | None]:
    """The noise-free twins, in which an image without one stands for itself; and which images have one."""

    @cache
    def candidates(folder: Path) -> dict[str, Path]:
        places = [place for place in clean_folders(folder / "image") if place.is_dir()]
        return {f.stem.lower(): f for place in places for f in sorted(place.iterdir()) if f.suffix.lower() in SUFFIXES}

    twins = [candidates(image.parent).get(image.stem.lower(), image) for image in images]
    paired = np.array([twin != image for twin, image in zip(twins, images, strict=True)])
    if not paired.any():
        return None, None
    clean = decode_all(twins, noisy.x.shape[-1])
    unlike = (clean.sizes != noisy.sizes).any(1) | ((clean.x.shape, clean.x.dtype) != (noisy.x.shape, noisy.x.dtype))
    if (unlike := unlike & paired).any():
        raise InputError(f"{twins[unlike.argmax()]} differs from {images[unlike.argmax()]} in size, channels or depth.")
    return clean.x, paired


def _label_files(layout: Layout, repairs: Counter[str]) -> list[Path | None]:
    """Each image's label file. None means that it shows no object, as is the custom in this format."""

    @cache
    def candidates(folder: Path) -> dict[str, Path]:
        places = [place for place in label_folders(folder / "image") if place.is_dir()]
        files = [file for place in places[::-1] for file in place.iterdir() if file.suffix.lower() == ".txt"]
        # By exact name, and failing that in any letter case, as on the systems that most labellers run on.
        return {file.stem.lower(): file for file in files} | {file.stem: file for file in files}

    found = [
        candidates(image.parent).get(image.stem) or candidates(image.parent).get(image.stem.lower())
        for image, _ in layout.images
    ]
    labelled = {split for (_, split), file in zip(layout.images, found, strict=True) if file}
    for (image, split), file in zip(layout.images, found, strict=True):
        if split not in labelled:
            expected = label_folders(image)[0] / f"{image.stem}.txt"
            raise InputError(f"No {split or 'single'} image has a YOLO label file. For {image}, expected {expected}.")
        if not file:
            repairs["images without a label file, taken to show no object"] += 1
    every = {file for folder in {image.parent for image, _ in layout.images} for file in candidates(folder).values()}
    if unused := [file for file in every - set(found) if file.name.lower() not in NAME_FILES and file.name[0] != "."]:
        repairs["label files without a listed image, left out"] = len(unused)
    return found
