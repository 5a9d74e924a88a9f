"""The files of a dataset, alike whether they lie in a folder or in a zip. Nothing is unpacked to disk."""

import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..hashing import digest, stream_digest
from .files import LARGEST_TEXT, MOST_FILES, files_under, is_litter

LARGEST_UNPACKED = 2**35
"""Bytes, for all that is read from one archive."""


@dataclass(frozen=True)
class Member:
    """One file.

    Attributes:
        name: Its path within the dataset, with forward slashes.
        place: Where the user finds it, for messages.
    """

    name: str
    place: str
    size: int
    opener: Callable[[], IO[bytes]]

    def __str__(self) -> str:
        return self.place

    @property
    def suffix(self) -> str:
        return f".{self.name.rpartition('.')[2].lower()}"

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as file:
                yield file
        except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
            raise InputError(f"{self.place} is damaged: {error}.") from error

    def read(self, largest: int) -> bytes:
        if self.size > largest:
            raise InputError(f"{self.place} is over the limit of {largest >> 20:,} MB for a file of this sort.")
        with self.open() as file:
            return file.read()

    def text(self, largest: int = LARGEST_TEXT) -> str:
        try:
            return self.read(largest).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{self.place} is not UTF-8 text. Save it as UTF-8.") from error


@contextmanager
def members_of(path: Path | Member, suffixes: Collection[str]) -> Iterator[list[Member]]:
    """The file `path`, or the files with these lower-case suffixes in that folder or zip, in order."""
    if isinstance(path, Member):
        yield [path] if path.suffix in suffixes else []
    elif path.is_dir():
        yield [member_at(file, file.relative_to(path).as_posix()) for file in files_under(path, suffixes)]
    elif path.suffix.lower() != ".zip":
        yield [member_at(path, path.name)] if path.suffix.lower() in suffixes else []
    else:
        with open_archive(str(path), path) as archive:
            yield [
                Member(name, f"{path}/{name}", entry.file_size, partial(archive.open, entry))
                for entry in sorted(archive.infolist(), key=lambda entry: entry.filename)
                if (name := entry.filename.replace("\\", "/")).lower().endswith(tuple(suffixes))
                and not any(is_litter(part) and part not in (".", "..") for part in name.split("/"))
            ]


def member_at(file: Path, name: str = "") -> Member:
    return Member(name or file.name, str(file), file.stat().st_size, lambda: file.open("rb"))


def read_text(file: Path) -> str:
    return member_at(file).text()


def open_archive(place: str, file: Path | IO[bytes]) -> zipfile.ZipFile:
    """A zip that is within the limits. No entry can give more than the size that it declares."""
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile as error:
        raise InputError(f"{place} is damaged or cut short: {error}.") from error
    entries = archive.infolist()
    if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > LARGEST_UNPACKED:
        problem = f"is over the limit of {MOST_FILES:,} files or {LARGEST_UNPACKED >> 30} GB unpacked"
    elif any(entry.flag_bits & 1 for entry in entries):
        problem = "is encrypted. Unpack it first"
    else:
        return archive
    archive.close()
    raise InputError(f"{place} {problem}.")


def contents_key(members: Sequence[Member]) -> str:
    """A hash of these files' names and bytes."""
    hashes = []
    for member in members:
        with member.open() as file:
            hashes.append((member.name, stream_digest(file)))
    return digest(hashes)
