"""A YOLO dataset's data.yaml: its splits and class names. Any other entry, such as `download`, is only text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from ...errors import InputError
from ..files import files_under, split_named
from ..images import SUFFIXES
from ..members import read_text
from .annotations import class_list
from .folders import CLEAN


class Config:
    """`fence` is a folder that nothing may lie outside of, as for a zip."""

    def __init__(self, path: Path, fence: Path | None = None):
        try:
            found = yaml.load(read_text(path), yaml.BaseLoader)  # all text: a class named "no" is not False
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f"{path}, line {mark.line + 1}" if mark else path
            raise InputError(f"{where}: not valid YAML ({getattr(error, 'problem', 'unreadable')}).") from error
        if not isinstance(found, dict | None):
            raise InputError(f"{path}: expected entries such as 'train:' and 'names:'.")
        self.path, self.fence = path, fence
        self.entries = {
            k.strip().lower(): value for k, value in (found or {}).items() if value not in ("", "null", "~")
        }
        if not isinstance(base := self.entries.get("path", ""), str):
            raise InputError(f"{path}: 'path' must be a folder.")
        self.bases = [path.parent / base, path.parent]

    @classmethod
    def among(cls, files: Sequence[Path], fence: Path | None) -> "Config | None":
        """The one of these YAML files that describes a dataset."""
        found = [file for file in files if file.stem.lower() in ("data", "dataset")]
        found = found or [file for file in files if {"names", "train"} & cls(file).entries.keys()]
        if len(found) > 1:
            raise InputError(f"{found[0]} and {found[1].name} both describe a dataset. Give the one to use as --data.")
        return cls(found[0], fence) if found else None

    def classes(self) -> tuple[str, ...]:
        names = self.entries.get("names", [])
        if isinstance(names, dict):
            if set(names) != set(map(str, range(len(names)))):
                raise InputError(f"{self.path}: the keys of 'names' must count up from 0 without gaps.")
            names = [names[str(number)] for number in range(len(names))]
        if isinstance(names, str) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{self.path}: 'names' must be a list of names, as in [car, person].")
        return class_list(self.path, names)

    def places(self, repairs: Counter[str]) -> Iterator[tuple[Path, str]]:
        """Each declared folder or list that exists, with its split."""
        declared = {split: entries for key, entries in self.entries.items() if (split := split_named(key))}
        if declared.get("test") == declared.get("val"):  # a common way to say that there are only two splits
            declared.pop("test", None)
        for split, entries in declared.items():
            for entry in entries if isinstance(entries, list) else [entries]:
                if not isinstance(entry, str):
                    raise InputError(f"{self.path}: '{split}' must be a folder, a text file, or a list of them.")
                if place := self._locate(entry, self.bases, 2):
                    yield place, split
                else:
                    repairs[f"'{split}' folders that {self.path.name} names and that do not exist"] += 1

    def images(self, repairs: Counter[str]) -> Iterator[tuple[Path, str]]:
        """A file comes twice if two splits name it."""
        for place, split in self.places(repairs):
            images = files_under(place, SUFFIXES) if place.is_dir() else self._listed(place)
            twins = place / CLEAN
            yield from ((image, split) for image in images if image.parent != twins)

    def _listed(self, path: Path) -> Iterator[Path]:
        for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
            if line:
                if not (image := self._locate(line, [path.parent, *self.bases], 1)):
                    raise InputError(f"{path}, line {number}: there is no image '{line}'.")
                yield image

    def _locate(self, entry: str, bases: list[Path], fewest_parts: int) -> Path | None:
        """Find a path that was written for another working directory or machine, by its longest tail that exists.

        The dataset's own folder comes first, so that a copy of a dataset never reads the original.
        """
        written = Path(entry.replace("\\", "/"))
        parts = [part for part in written.parts if part not in ("..", written.anchor)]
        tails = [parts[start:] for start in range(max(1, len(parts) - fewest_parts + 1))]
        if parts and split_named(Path(parts[-1]).stem):
            tails.append(parts[-1:])
        for option in (*(b.joinpath(*tail) for b in bases[::-1] for tail in tails), *(b / written for b in bases)):
            found = option.resolve() if ".." in option.parts else option
            if found.exists() and (not self.fence or found.is_relative_to(self.fence)):
                return found
        return None
