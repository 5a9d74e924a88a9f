"""Writing images with boxes. Each writer gives the names that the samples have when read back."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import yaml
from PIL import Image

from ...contract import Array
from ..dataset import Dataset
from ..images import read_image
from ..names import image_number
from .folders import CLEAN

ImageWriter = Callable[[Array, Path], Path]
"""Given a (C, H, W) image and a path without its suffix, it gives the file."""


def write_image(image: Array, stem: Path) -> Path:
    """As PNG if that loses nothing, else as .npy."""
    if image.dtype != np.uint8 or len(image) not in (1, 3):
        np.save(file := Path(f"{stem}.npy"), image)
    else:
        Image.fromarray(image[0] if len(image) == 1 else image.transpose(1, 2, 0)).save(file := Path(f"{stem}.png"))
    return file


def original(dataset: Dataset, row: int) -> Array:
    """An image at its own size."""
    return np.concatenate([read_image(file) for file in dataset.files[row]]) if dataset.files else dataset.x[row]


def place(folder: Path, dataset: Dataset, row: int, suffix: str = "") -> Path:
    """Where a sample's file goes in `folder`."""
    (folder / dataset.splits[row]).mkdir(parents=True, exist_ok=True)
    return folder / str(dataset.splits[row]) / f"{dataset.ids[row]}{suffix}"


def write_images(dataset: Dataset, folder: Path, write: ImageWriter | None = None) -> Iterator[str]:
    """Unless told how to `write` them, a sample's own file is copied, so that it keeps its fingerprint."""
    for row in range(len(dataset)):
        if not write and dataset.files and len(own := dataset.files[row]) == 1:
            file = shutil.copyfile(own[0], place(folder / "images", dataset, row, own[0].suffix))
        else:
            file = (write or write_image)(original(dataset, row), place(folder / "images", dataset, row))
        if dataset.clean is not None and dataset.sizes is None:
            (write or write_image)(dataset.clean[row], place(folder / CLEAN, dataset, row))
        yield file.relative_to(folder).as_posix()


def write_yolo(dataset: Dataset, folder: Path, write: ImageWriter | None = None) -> list[str]:
    for row, size in enumerate(dataset.image_sizes(np.arange(len(dataset)))):
        boxes = dataset.y[row][~dataset.y[row].ignore]
        near, far = boxes.xyxy[:, :2] / size, boxes.xyxy[:, 2:] / size
        lines = np.c_[boxes.labels, (near + far) / 2, far - near]
        np.savetxt(place(folder / "labels", dataset, row, ".txt"), lines, "%d %.17g %.17g %.17g %.17g")
    config = {split: f"images/{split}" for split in ("train", "val", "test")} | {"names": list(dataset.spec.classes)}
    (folder / "data.yaml").write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8")
    return list(write_images(dataset, folder, write))


def write_coco(dataset: Dataset, folder: Path) -> list[str]:
    names, sizes = list(write_images(dataset, folder)), dataset.image_sizes(np.arange(len(dataset))).tolist()
    (folder / "annotations").mkdir()
    ids = [int(own) for own in dataset.class_ids if own.isdecimal()]
    ids = ids if len(ids) == len(dataset.spec.classes) else list(range(1, len(dataset.spec.classes) + 1))
    for split in np.unique(dataset.splits):
        images, annotations = [], list[dict[str, object]]()
        for row in np.flatnonzero(dataset.splits == split):
            number, boxes, (width, height) = image_number(dataset.ids[row]), dataset.y[row], sizes[row]
            images.append({"id": number, "file_name": Path(names[row]).name, "width": width, "height": height})
            for (x1, y1, x2, y2), label, crowd in zip(boxes.xyxy.tolist(), boxes.labels, boxes.ignore, strict=True):
                box = {"bbox": [x1, y1, x2 - x1, y2 - y1], "area": (x2 - x1) * (y2 - y1), "iscrowd": int(crowd)}
                annotations.append({"id": len(annotations) + 1, "image_id": number, "category_id": ids[label], **box})
        categories = [{"id": number, "name": name} for number, name in zip(ids, dataset.spec.classes, strict=True)]
        document = {"info": {}, "categories": categories, "images": images, "annotations": annotations}
        (folder / "annotations" / f"instances_{split}.json").write_text(json.dumps(document), "utf-8")
    return names


def write_voc(dataset: Dataset, folder: Path) -> list[str]:
    return write_voc_labels(dataset, folder, list(write_images(dataset, folder)))


def write_voc_labels(dataset: Dataset, folder: Path, names: list[str]) -> list[str]:
    def add(parent: ElementTree.Element, tag: str, **texts: object) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for name, text in texts.items():
            ElementTree.SubElement(element, name).text = str(text)
        return element

    for row, (width, height) in enumerate(dataset.image_sizes(np.arange(len(dataset))).tolist()):
        root, boxes = ElementTree.Element("annotation"), dataset.y[row]
        add(root, "filename").text = Path(names[row]).name
        add(root, "size", width=width, height=height, depth=dataset.spec.shape[0])
        for (x1, y1, x2, y2), label, ignore in zip(boxes.xyxy.tolist(), boxes.labels, boxes.ignore, strict=True):
            thing = add(root, "object", name=dataset.spec.classes[label], difficult=int(ignore))
            add(thing, "bndbox", xmin=x1, ymin=y1, xmax=x2, ymax=y2)
        ElementTree.ElementTree(root).write(place(folder / "Annotations", dataset, row, ".xml"), "utf-8")
    (folder / "classes.txt").write_text("".join(f"{name}\n" for name in dataset.spec.classes), "utf-8")
    return names
