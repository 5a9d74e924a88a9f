"""Where a YOLO dataset keeps its images, labels, class names and splits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError
from ..spec import MOST_CLASSES
from .files import files_under, is_litter, read_text, split_named
from .images import SUFFIXES

CLEAN = "clean"
NAME_FILES = ("classes.txt", "obj.names", "_darknet.labels")


@dataclass(frozen=True)
class Layout:
    """`images` pairs each file with its split, or "". A file comes twice if two splits name it."""

    root: Path
    images: list[tuple[Path, str]]
    classes: tuple[str, ...]


def find_layout(path: Path, repairs: Counter[str]) -> Layout:
    """`path` is the dataset's folder or its YAML file. Without declared splits, the folders' names give them."""
    if path.is_file() and path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path} is not a dataset. Give the folder that holds the images and labels, or its YAML.")
    root, config_path = (path.parent, path) if path.is_file() else (path, _config_in(path))
    config = _read_config(config_path) if config_path else {}
    images = list(_declared(config_path, config, repairs)) if config_path else []
    images = images or _by_folder(root)
    if not images:
        raise InputError(f"{root} holds no images ({', '.join(SUFFIXES)}).")
    return Layout(root, images, _class_names(config_path or root, config, root))


def label_folders(image: Path) -> list[Path]:
    """Where an image's label file may be: under `labels` in place of `images`, or beside it."""
    return [*_in_place_of_images(image, "labels"), image.parent]


def clean_folders(image: Path) -> list[Path]:
    """Where an image's noise-free twin may be: under `clean` in place of `images`, or in a `clean` beside it."""
    return [*_in_place_of_images(image, CLEAN), image.parent / CLEAN]


def _in_place_of_images(image: Path, name: str) -> list[Path]:
    parts = image.parent.parts
    places = [place for place, part in enumerate(parts) if part.lower() == "images"][-1:]
    return [Path(*parts[:at], own, *parts[at + 1 :]) for at in places for own in (name, name.title(), name.upper())]


def _config_in(folder: Path) -> Path | None:
    found = [p for p in sorted(folder.iterdir()) if p.suffix.lower() in (".yaml", ".yml") and not is_litter(p.name)]
    found = [path for path in found if path.stem.lower() in ("data", "dataset")] or [
        path for path in found if {"names", "train"} & _read_config(path).keys()
    ]
    if len(found) > 1:
        raise InputError(f"{folder} holds {found[0].name} and {found[1].name}. Give the one to use as --data.")
    return found[0] if found else None


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.load(read_text(path), yaml.BaseLoader)  # all text: a class named "no" is not False
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{where}: not valid YAML ({getattr(error, 'problem', 'unreadable')}).") from error
    if not isinstance(config, dict | None):
        raise InputError(f"{path}: expected entries such as 'train:' and 'names:'.")
    return {key.strip().lower(): value for key, value in (config or {}).items() if value not in ("", "null", "~")}


def _declared(path: Path, config: dict[str, Any], repairs: Counter[str]) -> Iterator[tuple[Path, str]]:
    bases = [path.parent / str(config.get("path", "")), path.parent]
    declared = {split: entries for key, entries in config.items() if (split := split_named(key))}
    if declared.get("test") == declared.get("val"):  # a common way to say that there are only two splits
        declared.pop("test", None)
    for split, entries in declared.items():
        for entry in entries if isinstance(entries, list) else [entries]:
            if not isinstance(entry, str):
                raise InputError(f"{path}: '{split}' must be a folder, a text file, or a list of them.")
            if not (place := _locate(entry, bases, 2)):
                repairs[f"'{split}' folders that {path.name} names and that do not exist"] += 1
            else:
                images = files_under(place, SUFFIXES) if place.is_dir() else _listed(place, bases)
                yield from ((image, split) for image in images if image.parent != place / CLEAN)


def _listed(path: Path, bases: list[Path]) -> Iterator[Path]:
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if line:
            if not (image := _locate(line, [path.parent, *bases], 1)):
                raise InputError(f"{path}, line {number}: there is no image '{line}'.")
            yield image


def _locate(entry: str, bases: list[Path], fewest_parts: int) -> Path | None:
    """Find a path that was written for another working directory or machine, by its longest tail that exists.

    The dataset's own folder comes first, so that a copy of a dataset never reads the original.
    """
    written = Path(entry.replace("\\", "/"))
    parts = [part for part in written.parts if part not in ("..", written.anchor)]
    tails = [parts[start:] for start in range(max(1, len(parts) - fewest_parts + 1))]
    if parts and split_named(Path(parts[-1]).stem):
        tails.append(parts[-1:])
    options = [base.joinpath(*tail) for base in bases[::-1] for tail in tails] + [base / written for base in bases]
    return next((option.resolve() if ".." in option.parts else option for option in options if option.exists()), None)


def _by_folder(root: Path) -> list[tuple[Path, str]]:
    found = [(image, image.relative_to(root).parts[:-1]) for image in files_under(root, SUFFIXES)]
    found = [entry for entry in found if CLEAN not in map(str.lower, entry[1])]
    # Where there are `images` folders, pictures elsewhere are previews and plots.
    found = [entry for entry in found if "images" in map(str.lower, entry[1])] or found
    return [(image, next(filter(None, map(split_named, folders)), "")) for image, folders in found]


def _class_names(source: Path, config: dict[str, Any], root: Path) -> tuple[str, ...]:
    names = config.get("names")
    if names is None:
        files = [path for path in files_under(root, NAME_FILES) if path.name.lower() in NAME_FILES]
        lists = {tuple(filter(None, map(str.strip, read_text(path).splitlines()))): path for path in files}
        if len(lists) > 1:
            raise InputError("{} and {} name different classes.".format(*lists.values()))
        names, source = next(iter(lists.items()), ((), source))
    elif isinstance(names, dict):
        if set(names) != set(map(str, range(len(names)))):
            raise InputError(f"{source}: the keys of 'names' must count up from 0 without gaps.")
        names = [names[str(number)] for number in range(len(names))]
    if isinstance(names, str) or len(names) > MOST_CLASSES or not all(isinstance(name, str) for name in names):
        raise InputError(f"{source}: 'names' must be a list of at most {MOST_CLASSES} names, as in [car, person].")
    if len(set(names)) < len(names):
        raise InputError(f"{source}: the class '{Counter(names).most_common(1)[0][0]}' is named twice.")
    return tuple(names)
