"""Folders that are filled once, whole or not at all, however many processes want them."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ..errors import InputError


def root() -> Path:
    """Where generated and decoded data is kept. Anything in it can be made again."""
    folder = Path(os.environ.get("RADARBENCH_CACHE") or user_cache_path("radarbench", appauthor=False))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def scratch(entry: Path) -> Iterator[Path]:
    """An empty folder beside `entry`, which no other process has meanwhile."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    folder = entry.with_name(f"{entry.name}.partial")
    with FileLock(entry.with_name(f"{entry.name}.lock")):
        shutil.rmtree(folder, ignore_errors=True)  # what a killed process left
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def filled(entry: Path, fill: Callable[[Path], object]) -> Path:
    """`entry`, after `fill(folder)` has written its contents if it did not exist."""
    if not entry.is_dir():
        with scratch(entry) as folder:
            if not entry.is_dir():
                fill(folder)
                publish(folder, entry)
    return entry


def publish(folder: Path, name: Path) -> None:
    """Give a finished folder its name, once its files are on the disk."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    with ThreadPoolExecutor(16) as pool:  # together, they wait for the disk only once
        list(pool.map(_flush, files))
    folder.rename(name)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def new_folder(name: Path) -> Iterator[Path]:
    """A draft that takes the place of `name`, which is absent or empty, only if all goes well."""
    if name.exists() and (not name.is_dir() or any(name.iterdir())):
        raise InputError(f"{name} exists and is not empty. Name a new folder.")
    name.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=name.parent) as temporary:
        (draft := Path(temporary) / name.name).mkdir()
        yield draft
        if name.is_dir():
            name.rmdir()
        draft.rename(name)
