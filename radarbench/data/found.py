"""Samples for classification as files hold them, and how they become a dataset."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from ..contract import Array
from ..errors import InputError, unknown
from ..spec import COMPLEX, MOST_CLASSES, Axis, Spec
from ..text import from_spreadsheet
from .dataset import Dataset, frozen
from .files import split_named

if TYPE_CHECKING:
    from .meta import Meta

ROLES = {
    "label": r"y|labels?|class(es)?|targets?|category|(class|label|target)_(name|id|type)",
    "group": r"(group|recording|track|object|subject|session|acquisition)s?(_?ids?)?",
    "split": r"splits?|set|subset|partition",
    "id": r"ids?|names?|files?|file_?names?|path|(sample|segment|image)(_?(id|name))?|index|unnamed:_0|",
}


@dataclass(frozen=True)
class Wanted:
    """What the user said about the files.

    Attributes:
        x, label, group: Names of arrays or columns, where the usual ones do not serve.
        like: When samples are read to be predicted, what the model takes. Labels are then not needed.
        meta: A table of labels, where the files need not give any.
    """

    x: str = ""
    label: str = ""
    group: str = ""
    like: Spec | None = None
    meta: "Meta | None" = None

    @property
    def needs_labels(self) -> bool:
        return not self.like and not (self.meta and self.meta.has_labels)


@dataclass(frozen=True)
class Found:
    """Samples in their stored precision, real or complex, with whatever is known about each.

    Attributes:
        columns: By role ("label", "group", "split"), a name for each sample.
        headings: The header cell of each value, when the samples are a table's rows.
        frequencies: In Hz, of the values of 1-D samples, where the files say.
    """

    place: str
    x: Array
    ids: Array
    columns: Mapping[str, Array] = field(default_factory=dict)
    tags: Mapping[str, Array] = field(default_factory=dict)
    headings: tuple[str, ...] = ()
    frequencies: Array | None = None
    notes: tuple[str, ...] = ()

    def only(self, rows: Array) -> "Found":
        columns, tags = ({name: own[rows] for name, own in part.items()} for part in (self.columns, self.tags))
        return replace(self, x=self.x[rows], ids=self.ids[rows], columns=columns, tags=tags)

    def labels(self) -> Array:
        if "label" not in self.columns:
            raise InputError(
                f"{self.place}: the samples have no labels. Keep each class in a folder of its own, or add a column "
                "or array named 'label'. Another name is given as --dataset 'files[label=NAME]'."
            )
        if (blank := np.isin(self.columns["label"], ["", "nan"])).any():
            raise InputError(f"{self.place}: the sample '{self.ids[blank.argmax()]}' has no label.")
        return self.columns["label"]

    def dataset(self, like: Spec | None, axes: tuple[Axis, ...] = ()) -> Dataset:
        """Given `like`, every sample gets its first class, whatever its label."""
        with np.errstate(over="ignore", invalid="ignore"):
            x = frozen(self.x)
            finite = np.isfinite(x.sum(tuple(range(1, x.ndim)), float))
        if not x.size:
            raise InputError(f"{self.place} holds no samples.")
        if not finite.all():
            raise InputError(
                f"{self.place}, row {finite.argmin() + 1} ('{self.ids[finite.argmin()]}'): the sample holds NaN or "
                "infinite values. Replace them, or leave it out."
            )
        if np.iscomplexobj(self.x):
            axes = (*(axes or (Axis(f"axis {number}") for number in range(x.ndim - 2))), COMPLEX)
        classes, y = (like.classes, np.zeros(len(x))) if like else self.classes()
        spec = Spec(x.shape[1:], classes, axes, "uint8" if x.dtype == np.uint8 else "float32")
        spec = spec if axes else replace(spec, columns=self.headings)
        if like:
            return Dataset(spec=spec, x=x, y=y, ids=self.ids)
        known: dict[str, Any] = {"groups": self.columns.get("group", ()), "splits": self.splits(), "tags": self.tags}
        return Dataset(spec=spec, x=x, y=y, ids=self.ids, notes=self.notes, **known)

    def classes(self) -> tuple[tuple[str, ...], Array]:
        """Names that differ only in letter case or a full stop are one class, spelled as most samples have it."""
        spellings, which, counts = np.unique(self.labels(), return_inverse=True, return_counts=True)
        usual = {class_key(name): name for name in spellings[np.argsort(counts, kind="stable")].tolist()}
        if not 2 <= len(usual) <= MOST_CLASSES:
            raise InputError(
                f"{self.place}: the labels name {len(usual):,} class(es), such as '{spellings[0]}', "
                f"and 2 to {MOST_CLASSES:,} are needed."
            )
        order = sorted(usual, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
        number = np.array([order.index(class_key(name)) for name in spellings.tolist()])
        return tuple(usual[name] for name in order), number[which]

    def splits(self) -> Array:
        names, which = np.unique(self.columns.get("split", np.empty(0, str)), return_inverse=True)
        for name in filter(None, names.tolist()):
            if not split_named(name):
                raise InputError(f"{self.place}: '{name}' is not a split. Write train, val or test.")
        return np.asarray(np.array([split_named(name) for name in names.tolist()], str)[which])


def class_key(name: str) -> str:
    return normalize("NFKC", name).casefold().rstrip(".")


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def role_of(name: str) -> str:
    return next((role for role, pattern in ROLES.items() if re.fullmatch(pattern, plain_name(name))), "")


def cast_roles(place: str, names: Iterable[str], wanted: Wanted) -> dict[str, str]:
    """For each role, the name of the column or array that plays it."""
    known = {plain_name(name): name for name in names}
    cast = {}
    for role, given in {"label": wanted.label, "group": wanted.group}.items():
        if given and plain_name(given) in known:
            cast[role] = known[plain_name(given)]
        elif given and not wanted.like:
            raise unknown(f"{role} in {place}:", given, known.values())
    for role in [role for role in ROLES if role not in cast]:
        fitting = [name for name in known.values() if role_of(name) == role and name not in cast.values()]
        surest = ("file", "filename", "file_name", "path") if role == "id" else ()
        fitting = (
            [n for n in fitting if plain_name(n) in surest] or [n for n in fitting if plain_name(n) == role] or fitting
        )
        if len(fitting) > 1 and role in ("label", "group") and not wanted.like:
            raise InputError(
                f"{place}: is the {role} '{fitting[0]}' or '{fitting[1]}'? "
                f"Say which, as in --dataset 'files[{role}={fitting[0]}]'."
            )
        cast |= {role: fitting[-1]} if fitting else {}
    return cast


def with_columns(place: str, x: Array, columns: Mapping[str, Array], cast: Mapping[str, str], stem: str) -> Found:
    """The samples `x` of one file. Columns that play no role become tags. `stem` starts the ids that we make."""
    roles = {role: as_names(columns[name]) for role, name in cast.items()}
    ids = np.array([f"{stem}:{row + 1:0{len(str(len(x)))}d}" for row in range(len(x))], str)
    if (own := roles.pop("id", None)) is not None:
        ids = own if len(set(own.tolist())) == len(x) else np.char.add(np.char.add(ids, ":"), own)
    tags = {name: own for name, own in columns.items() if name not in cast.values() and not role_of(name)}
    used = [f"{role} '{cast[role]}'" for role in roles] + [f"tag '{name}'" for name in tags]
    return Found(place, x, ids, roles, tags, notes=(f"Read from {stem}: {', '.join(used)}.",) * bool(used))


def as_names(values: Array) -> Array:
    """As text, in which 1 and 1.0 are one name."""
    names, which = np.unique(values.astype(str), return_inverse=True)
    plain = [from_spreadsheet(normalize("NFKC", name).strip()) for name in names.tolist()]
    return np.asarray(np.array([re.sub(r"^(-?\d+)[.,]0+$", r"\1", name) for name in plain], str)[which])
