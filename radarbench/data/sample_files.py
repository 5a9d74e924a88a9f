"""A user's own samples for classification: a table, a file of arrays, or a folder of files for each class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..codehash import code_hash
from ..contract import Array
from ..errors import InputError
from ..hashing import file_digest
from ..spec import Spec
from . import arrays, delimited, storage
from .dataset import Dataset, stacked
from .files import split_named
from .found import Found, Wanted
from .members import Member, contents_key, members_of
from .meta import Meta
from .sample_table import read_table
from .unpacking import is_zip

SUFFIXES = (*delimited.SUFFIXES, *arrays.SUFFIXES)


def read_samples(
    path: Path | Member,
    like: Spec | None = None,
    meta: Meta | None = None,
    x: str = "",
    label: str = "",
    group: str = "",
) -> Dataset:
    """Your own samples: a CSV table, an .npz or .mat file, or class folders, zipped or not."""
    reader = SampleReader(Wanted(x, label, group, like, meta))
    with members_of(path, SUFFIXES) as members:
        if like:
            return reader.find(path, members).dataset(like)
        contents = file_digest(path) if isinstance(path, Path) and is_zip(path) else contents_key(members)
        key = (contents, meta and meta.digest, x, label, group, code_hash(read_samples))
        return storage.cached(key, lambda: reader.find(path, members).dataset(None))


@dataclass(frozen=True)
class SampleReader:
    """`formats` adds readers, by suffix, for files that are one sample each."""

    wanted: Wanted
    formats: Mapping[str, Callable[[Member], Array]] = field(default_factory=dict)

    def find(self, path: Path | Member, members: Sequence[Member]) -> Found:
        meta = self.wanted.meta
        found = self._found(path, [m for m in members if not meta or Path(m.place).absolute() != meta.path])
        return meta.labelled(found) if meta and meta.has_labels else found

    def _found(self, path: Path | Member, members: Sequence[Member]) -> Found:
        if not members:
            raise InputError(f"{path} holds no samples ({', '.join([*SUFFIXES, *self.formats])}).")
        members = _unwrapped(members)
        in_folders = [member for member in members if "/" in member.name]
        if any(_places(member.name)["label"] for member in in_folders):
            found, beside = self._class_folders(path, in_folders), len(members) - len(in_folders)
            note = (f"Left out {beside} file(s) that lie beside the class folders.",) * (beside > 0)
            return replace(found, notes=note)
        splits = [_places(member.name)["split"] or split_named(Path(member.name).stem) for member in members]
        if len(members) > 1 and not all(splits):
            if self.wanted.meta and self.wanted.meta.has_labels:
                return self._class_folders(path, members)
            raise InputError(
                f"{path} holds {len(members)} files, such as {members[0].name}, and no folder says their class. "
                "Keep each class in a folder of its own, give --meta, or give the one file that holds all samples."
            )
        parts = [self._stack(member) for member in members]
        return parts[0] if len(parts) == 1 else _end_to_end(path, parts, splits)

    def _stack(self, member: Member) -> Found:
        if member.suffix in self.formats:
            return Found(member.place, self._sample(member)[None], np.array([member.name]))
        if member.suffix in arrays.SUFFIXES:
            return arrays.read_stack(member, self.wanted)
        if self.wanted.like and len(self.wanted.like.shape_as_read) > 1:
            return Found(member.place, self._sample(member)[None], np.array([member.name]))
        return read_table(member, self.wanted)

    def _sample(self, member: Member) -> Array:
        if member.suffix in self.formats:
            values = self.formats[member.suffix](member)
        elif member.suffix in arrays.SUFFIXES:
            values = arrays.read_array(member, self.wanted)
        else:
            return delimited.read_matrix(member)
        if not np.isfinite(values).all():
            row = np.argwhere(~np.isfinite(values))[0, 0] + 1
            raise InputError(f"{member.place}, row {row}: a value is NaN or infinite. Replace it, or leave it out.")
        return values

    def _class_folders(self, path: Path | Member, members: Sequence[Member]) -> Found:
        places = [_places(member.name) for member in members]
        usual = self._sample(members[0])

        def checked(member: Member, place: dict[str, str]) -> Array:
            if not place["label"] and self.wanted.needs_labels:
                raise InputError(f"{member.place} lies in no class's folder.")
            if _form(sample := self._sample(member)) != _form(usual):
                raise InputError(f"{member.place} is {_form(sample)}, but {members[0].place} is {_form(usual)}.")
            if not np.can_cast(sample.dtype, usual.dtype) and usual.dtype == np.uint8:
                raise InputError(f"{member.place} is {sample.dtype}, but {members[0].place} is uint8. Store all alike.")
            return sample.astype(usual.dtype if usual.dtype == np.uint8 else np.result_type(usual, np.float32))

        x = stacked(map(checked, members, places), len(members))
        columns = {role: np.array([place[role] for place in places]) for role in places[0]}
        return Found(str(path), x, np.array([member.name for member in members]), columns)


def _form(sample: Array) -> str:
    return f"{'complex ' * np.iscomplexobj(sample)}{'x'.join(map(str, sample.shape))}"


def _unwrapped(members: Sequence[Member]) -> Sequence[Member]:
    """Without the folders that hold everything, as a zip often has."""
    while len({member.name.partition("/")[0] for member in members}) == 1 and "/" in members[0].name:
        members = [replace(member, name=member.name.partition("/")[2]) for member in members]
    return members


def _places(name: str) -> dict[str, str]:
    """What the folders in [split/]class/[split/][recording/]file say."""
    folders = name.split("/")[:-1]
    split = next((folder for folder in folders[:2] if split_named(folder)), "")
    label, *within = [folder for folder in folders if folder != split] or [""]
    return {"label": label, "split": split, "group": f"{label.casefold()}/{within[0]}" if within else ""}


def _end_to_end(path: Path | Member, parts: Sequence[Found], splits: Sequence[str]) -> Found:
    """Files such as train.csv and test.csv, as one."""
    first = parts[0]
    for part in parts:
        if len({(_form(p.x[0]), p.headings, frozenset(p.columns)) for p in (first, part)}) > 1:
            raise InputError(f"{part.place} and {first.place} do not have the same columns.")
    ids = np.concatenate([np.char.add(f"{split}/", part.ids) for part, split in zip(parts, splits, strict=True)])
    columns = {role: np.concatenate([part.columns[role] for part in parts]) for role in first.columns}
    columns["split"] = np.repeat(splits, [len(part.x) for part in parts])
    shared = [name for name in first.tags if all(name in part.tags for part in parts)]
    tags = {name: np.concatenate([part.tags[name] for part in parts]) for name in shared}
    x = np.concatenate([part.x for part in parts])
    return replace(first, place=str(path), x=x, ids=ids, columns=columns, tags=tags)
