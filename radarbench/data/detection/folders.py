"""The files of an export: which are samples, which label file is whose, and which split each is in."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from ...errors import InputError
from ..files import files_under, split_named
from ..images import SUFFIXES
from ..members import read_text
from .annotations import Annotations, Entry, Row, class_list

CLEAN = "clean"
NAME_FILES = ("classes.txt", "obj.names", "_darknet.labels", "labelmap.txt", "predefined_classes.txt")
PLAIN_FOLDERS = frozenset({"..", ".", "annotations", "images", "jpegimages", "labels", "matrices", CLEAN})
"""They say what sort of file they hold, and nothing about whose it is."""

ONE_OF_MANY = (".csv", ".tsv", ".mat")
"""A file of these sorts may be a sample, or anything else."""

LABEL_LINE = re.compile(r'"?([\d.e-]+[\s,;"]+){4}|#')


class Export:
    """The files below `root`, by suffix, with any `others` and without the `skipped`; or `only` these."""

    def __init__(
        self, root: Path, skipped: Collection[Path] = (), others: Iterable[Path] = (), only: Sequence[Path] = ()
    ):
        self.root, self.prefix = root, os.path.join(root, "")  # noqa: PTH118 (ends in a separator)
        self.repairs: Counter[str] = Counter()
        self.files: dict[str, list[Path]] = defaultdict(list)
        wanted = (*SUFFIXES, ".json", ".labels", ".names", ".txt", ".xml", ".yaml", ".yml")
        for file in only or (*files_under(root, wanted), *others):
            if file not in skipped:
                self.files[file.suffix.lower()].append(file)
        self.words = cache(self._words)

    def name(self, file: Path) -> str:
        text = str(file)
        own = text[len(self.prefix) :] if text.startswith(self.prefix) else os.path.relpath(text, self.root)
        return own.replace(os.sep, "/")

    def _words(self, folder: Path) -> frozenset[str]:
        """The names on the way to a folder that tell it from others."""
        return frozenset(split_named(part) or part.lower() for part in self.name(folder).split("/")) - PLAIN_FOLDERS

    def split_of(self, folder: Path) -> str:
        return next(filter(None, map(split_named, self.name(folder).split("/"))), "")

    def is_twin(self, file: Path) -> bool:
        return f"/{CLEAN}/" in f"/{self.name(file).lower()}"

    def with_suffixes(self, suffixes: Iterable[str]) -> list[Path]:
        return [file for suffix in suffixes for file in self.files.get(suffix, ())]

    def labels(self, suffix: str) -> list[Path]:
        """The files with this suffix that may hold one image's labels."""
        lists = {file for own in self._lists.values() for file in own}
        return [
            file
            for file in self.files.get(suffix, ())
            if file.name.lower() not in NAME_FILES and not file.name.lower().startswith(("readme", "license"))
            if file not in lists and "ImageSets" not in file.parts
        ]

    @cached_property
    def samples(self) -> list[Path]:
        files = [file for file in self.with_suffixes(SUFFIXES) if self.may_be_sample(file) and not self.is_twin(file)]
        # Where there are `images` folders, pictures elsewhere are previews, plots and masks.
        return [file for file in files if "images/" in self.name(file).lower()] or files

    def may_be_sample(self, file: Path) -> bool:
        return file.suffix.lower() not in ONE_OF_MANY or file in self._matrices

    @cached_property
    def _matrices(self) -> set[Path]:
        """Tables and MATLAB files count where some in their folder have labels, or if there is nothing else."""
        doubtful = self.with_suffixes(ONE_OF_MANY)
        if len(doubtful) == len(self.with_suffixes(SUFFIXES)):
            return set(doubtful)
        stems = {file.stem.lower() for suffix in (".txt", ".xml") for file in self.labels(suffix)}
        labelled = {file.parent for file in doubtful if file.stem.lower() in stems}
        return {file for file in doubtful if file.parent in labelled}

    def paired(self, images: Iterable[Path], companions: Iterable[Path]) -> dict[Path, Path]:
        """For each image that has one, its companion: the file of the same stem in the most closely named folder."""
        shelves: dict[frozenset[str], dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
        for image in images:
            shelves[self.words(image.parent)][image.stem.lower()].append(image)

        @cache
        def nearest(own: frozenset[str]) -> list[frozenset[str]]:
            if own in shelves:
                return [own]
            related = [other for other in shelves if other <= own or own <= other]
            related = related or [other for other in shelves if len((other | own) & {"train", "val", "test"}) < 2]
            return sorted(related, key=lambda other: len(other ^ own))

        found: dict[Path, tuple[int, Path]] = {}
        for file in companions:
            own, stem = self.words(file.parent), file.stem
            options = [(len(o ^ own), i) for o in nearest(own) for i in shelves[o].get(stem.lower(), ())]
            options = [pair for pair in options if pair[1].stem == stem] or options
            if len(options) > 1 and options[0][0] == options[1][0]:
                raise InputError(f"{file} fits both {options[0][1]} and {options[1][1]}. Rename or move one.")
            for distance, image in options[:1]:
                if image in found and found[image][0] == distance:
                    raise InputError(f"{file} and {found[image][1]} both fit {image}. Keep one.")
                found[image] = min(found.get(image, (distance, file)), (distance, file))
        return {image: file for image, (_, file) in found.items()}

    @cached_property
    def _lists(self) -> dict[str, list[Path]]:
        """Text files that name the images of a split, as VOC, Darknet and CVAT keep them."""
        lists = defaultdict(list)
        for file in self.files.get(".txt", ()):
            if split_named(file.stem) and self.name(file.parent).lower().endswith((".", "imagesets/main", "imagesets")):
                first = read_text(file).strip().partition("\n")[0]
                if first and not LABEL_LINE.match(first):  # as the labels of an image test1.png would start
                    lists[split_named(file.stem)].append(file)
        return lists

    def splits(self, files: Sequence[Path]) -> list[str]:
        """Each file's split: by its folders, else by the lists."""
        listed = {
            stem: split
            for split in ("train", "val", "test")
            for file in self._lists.get(split, ())
            for line in read_text(file).lower().splitlines()
            for name in [line.strip().replace("\\", "/").rpartition("/")[2]]
            for stem in (name, name.rpartition(".")[0])
        }
        by_folder = cache(self.split_of)
        return [by_folder(file.parent) or listed.get(file.stem.lower(), "") for file in files]

    def class_names(self) -> tuple[str, ...]:
        """From classes.txt or its like."""
        lists = {}
        for file in self.with_suffixes((".txt", ".names", ".labels")):
            if file.name.lower() in NAME_FILES:
                lines = list(filter(None, map(str.strip, read_text(file).splitlines())))
                if file.name.lower() == "labelmap.txt":  # CVAT's rows are name:colour:parts:actions
                    lines = [n for line in lines if (n := line.partition(":")[0]) != "background" and line[0] != "#"]
                lists[class_list(file, lines)] = file
        if len(lists) > 1:
            raise InputError("{} and {} name different classes.".format(*lists.values()))
        return next(iter(lists), ())

    def entries(
        self,
        images: Sequence[tuple[Path, str]],
        labels: Sequence[Path],
        read: Callable[[Path], tuple[Sequence[Row], tuple[float, float] | None]],
    ) -> list[Entry]:
        """For formats with a label file to each image, which `read` turns into rows and their frame."""
        if not images:
            named = zip(labels, self.splits(labels), strict=True)
            return [Entry(self.name(file), None, split, *read(file), str(file)) for file, split in named]
        label_of = self.paired(dict(images), labels)
        self._check_labelled(images, label_of)
        used = {file.parent for file in label_of.values()}
        self.repairs += {
            "images without a label file, taken to show no object": sum(image not in label_of for image, _ in images),
            "label files without a listed image, left out": sum(f.parent in used for f in labels) - len(label_of),
        }
        return [
            Entry(self.name(image), image, split, *(read(file) if file else ((), None)), str(file))
            for image, split in images
            for file in [label_of.get(image)]
        ]

    def annotations(self, entries: list[Entry], classes: tuple[str, ...], ids: tuple[str, ...] = ()) -> Annotations:
        return Annotations(self.root, sorted(entries, key=lambda e: (e.name, e.split)), classes, ids, self.repairs)

    @staticmethod
    def _check_labelled(images: Sequence[tuple[Path, str]], label_of: Mapping[Path, Path]) -> None:
        labelled = {split for image, split in images if image in label_of}
        for image, split in images:
            if split not in labelled:
                raise InputError(
                    f"No {split or 'single'} image has a label file. For {image}, expected {image.stem}.txt or .xml "
                    "beside it or in a folder such as 'labels', or a COCO .json file that lists it."
                )
