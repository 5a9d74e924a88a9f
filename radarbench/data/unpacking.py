"""A zip as a folder, for readers that follow paths written in its files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..hashing import file_digest
from . import cache
from .files import is_litter, split_named
from .members import members_of


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """`path` itself, or for a zip its copy in the cache. Messages go on naming the zip."""
    if not is_zip(path):
        yield path
        return
    entry = cache.filled(cache.root().resolve() / "unpacked" / file_digest(path)[:32], lambda to: _unpack(path, to))
    top = entry
    while len(inside := [file for file in top.iterdir() if not is_litter(file.name)]) == 1 and inside[0].is_dir():
        if split_named(inside[0].name):
            break
        top = inside[0]
    try:
        yield top
    except InputError as error:
        raise InputError(str(error).replace(str(entry), str(path))) from error


def _unpack(path: Path, folder: Path) -> None:
    with members_of(path, ("",)) as members:
        for member in (member for member in members if not member.name.endswith("/")):
            target = folder / member.name
            if not target.resolve().is_relative_to(folder):
                raise InputError(f"{path} holds '{member.name}', which would land outside its folder.")
            target.parent.mkdir(parents=True, exist_ok=True)
            with member.open() as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
