"""Finding a dataset's files."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from ..errors import InputError

META_TABLE, FOLDS_TABLE = "radarbench-meta.csv", "radarbench-folds.csv"
"""What `data export` writes beside the samples. The first is read unasked, as `--meta`."""

MOST_FILES = 2_000_000
LARGEST_TEXT = 2**26
SPLIT_NAME = re.compile(r"(?:obj_)?(?:(train)(?:ing)?|(val)(?:id|idation)?|(test)(?:ing)?)[-_]?(?:\d*|set|data)", re.I)


def split_named(name: object) -> str:
    """The split that this is a usual spelling of: "train", "val" or "test". Empty for any other name."""
    match = SPLIT_NAME.fullmatch(str(name))
    return next(filter(None, match.groups())).lower() if match else ""


def is_litter(name: str) -> bool:
    """Whether a file or folder is one that an operating system or an editor left behind, or one of our tables."""
    return name.startswith(".") or name in ("__MACOSX", META_TABLE, FOLDS_TABLE)


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files below it with one of these lower-case suffixes, in order. Links are followed, unless circular."""
    found: list[Path] = []
    for here, folders, names in os.walk(folder, followlinks=True):
        parent = Path(here)
        folders[:] = [name for name in folders if not is_litter(name) and not _leads_back(parent / name)]
        found += [parent / name for name in names if name.lower().endswith(tuple(suffixes)) and not is_litter(name)]
        if len(found) > MOST_FILES:
            raise InputError(f"{folder} holds over {MOST_FILES:,} files, which is the limit.")
    return sorted(found, key=lambda path: str(path).replace(os.sep, "/"))


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(above.resolve().is_relative_to(folder.resolve()) for above in folder.parents)
