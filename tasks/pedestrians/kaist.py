"""KAIST's own formats, and its 'reasonable' rule for which people count."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from radarbench import Dataset, InputError
from radarbench.data.delimited import Table
from radarbench.data.detection.annotations import Annotations, Entry, Row
from radarbench.data.detection.folders import Export
from radarbench.data.documents import read_json
from radarbench.data.members import member_at, read_text
from radarbench.outside.boxes import Claims, numbered
from radarbench.scoring.miss_rate import LIGHT

FRAME = re.compile(r"(set\d\d)[/_](V\d{3})[/_](?:(visible|lwir)[/_])?(I\d{5})", re.IGNORECASE)
SIZE = (640, 512)
LEAST_HEIGHT, BORDER = 55, 5
DAY_SETS, FIRST_TEST_SET = (0, 1, 2, 6, 7, 8), 6
USUAL_LISTS = {"train": "train-all-02", "test": "test-all-20"}


class Image(msgspec.Struct):
    id: int
    im_name: str


class Annotation(msgspec.Struct):
    image_id: int
    bbox: tuple[float, float, float, float]
    category_id: int = 1
    occlusion: int = 0
    ignore: int = 0


class Document(msgspec.Struct):
    images: list[Image]
    annotations: list[Annotation]


@dataclass(frozen=True)
class Labels:
    rows: list[Row]
    source: Path
    number: int | None = None


def is_kaist_json(file: Path) -> bool:
    return b'"im_name"' in file.read_bytes()


def read_kaist(export: Export, documents: list[Path]) -> Annotations | None:
    """Each listed frame, with its visible image if that is there. None if these are not KAIST's files."""
    labels = _from_texts(export) | {frame: own for file in documents for frame, own in _from_json(file)}
    if not labels:
        return None
    images = {frame: file for frame, side, file in _by_frame(export, export.samples) if side == "visible"}
    listed = _listed(export)
    entries = []
    for split in ("train", "test"):
        own = listed.get(split) or [frame for frame in labels if (_set(frame) >= FIRST_TEST_SET) == (split == "test")]
        if not any(frame in labels and (frame in images or not images) for frame in own):
            continue
        for number, frame in enumerate(sorted(own)):
            if frame not in labels or (images and frame not in images):
                raise InputError(
                    f"{export.root}: the {split} frame {frame} has no {'image' if frame in labels else 'labels'}."
                )
            alias = (
                f"{split}/{frame}"
                if split == "train"
                else number
                if labels[frame].number is None
                else labels[frame].number
            )
            entries.append(
                Entry(frame, images.get(frame), split, labels[frame].rows, SIZE, str(labels[frame].source), str(alias))
            )
    found = export.annotations(entries, ("person",), ("1",))
    found.notes.append(
        "KAIST's reasonable rule: people under 55 pixels, heavily occluded or at the border are ignored."
    )
    return found


def described(dataset: Dataset) -> Dataset:
    """With each frame's video as its group, and whether it is day or night."""
    frames = dataset.ids.tolist()
    light = np.array(["day" if _set(frame) in DAY_SETS else "night" for frame in frames])
    return replace(dataset, groups=np.array([frame.rpartition("/")[0] for frame in frames]), tags={LIGHT: light})


def read_results(path: Path) -> Claims | None:
    """Lines of image number from 1, x, y, width, height and score."""
    if not path.is_file() or path.suffix.lower() != ".txt":
        return None
    rows = np.empty((0, 6))
    if read_text(path).strip():
        if (table := Table(member_at(path))).width != 6:
            raise InputError(f"{path} has {table.width} columns, not image number, x, y, width, height and score.")
        rows = table.numbers(range(6), table.starts_with_names).real
    xyxy = np.c_[rows[:, 1:3], rows[:, 1:3] + rows[:, 3:5]]
    return Claims(
        path, *numbered((rows[:, 0] - 1).tolist()), ["person"], np.zeros(len(rows), int), xyxy, rows[:, 5], "coco"
    )


def _row(person: bool, box: tuple[float, float, float, float], occlusion: float) -> Row:
    x, y, width, height = box
    inside = min(x, y, SIZE[0] - x - width, SIZE[1] - y - height) >= BORDER
    return 0, x, y, x + width, y + height, not (person and height >= LEAST_HEIGHT and occlusion < 2 and inside)


def _set(frame: str) -> int:
    return int(frame[3:5])


def _frame(text: str) -> tuple[str, str] | None:
    """The frame's usual name, and its sensor if that is given."""
    found = FRAME.search(text.replace("\\", "/"))
    return found and (f"{found[1].lower()}/{found[2].upper()}/{found[4].upper()}", (found[3] or "").lower())


def _by_frame(export: Export, files: list[Path]) -> Iterator[tuple[str, str, Path]]:
    return ((*own, file) for file in files if (own := _frame(export.name(file))))


def _from_json(file: Path) -> Iterator[tuple[str, Labels]]:
    document = read_json(file, Document)
    rows: dict[int, list[Row]] = {image.id: [] for image in document.images}
    for box in document.annotations:
        if box.image_id not in rows:
            raise InputError(f"{file}: the image_id {box.image_id} is not declared.")
        rows[box.image_id].append(_row(box.category_id == 1 and not box.ignore, box.bbox, box.occlusion))
    for image in document.images:
        if not (frame := _frame(image.im_name)):
            raise InputError(f"{file}: '{image.im_name}' is not a name such as set06/V000/I00019.")
        yield frame[0], Labels(rows[image.id], file, image.id)


def _from_texts(export: Export) -> dict[str, Labels]:
    """Where each sensor has labels of its own, the visible ones."""
    files: dict[str, Path] = {}
    for frame, side, file in _by_frame(export, export.files[".txt"]):
        if side != "lwir" and files.setdefault(frame, file) != file:
            raise InputError(f"{files[frame]} and {file} both label {frame}. Keep one set of labels in this folder.")
    return {frame: Labels(list(_bbgt(file)), file) for frame, file in files.items()}


def _bbgt(file: Path) -> Iterator[Row]:
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if (fields := line.split()) and not fields[0].startswith("%"):
            try:
                x, y, width, height, occlusion, _, _, _, _, ignore, _ = map(float, fields[1:])
            except ValueError:
                raise InputError(
                    f"{file}, line {number}: expected a label and 11 numbers, as in bbGt version 3."
                ) from None
            yield _row(fields[0].lower() == "person" and not ignore, (x, y, width, height), occlusion)


def _listed(export: Export) -> Mapping[str, list[str]]:
    listed = {}
    for split, usual in USUAL_LISTS.items():
        files = [file for file in export.files[".txt"] if file.stem.lower().startswith(split)]
        if len(files := [file for file in files if file.stem.lower() == usual] or files) > 1:
            raise InputError(f"{files[0]} and {files[1].name} both list the {split} split. Keep one, or {usual}.txt.")
        for file in files:
            lines = list(filter(str.strip, read_text(file).splitlines()))
            if None in (frames := [*map(_frame, lines)]):
                raise InputError(f"{file}: '{lines[frames.index(None)][:40]}' is not a name such as set06/V000/I00019.")
            listed[split] = list(dict.fromkeys(frame[0] for frame in frames if frame))
    return listed
