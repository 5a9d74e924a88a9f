"""The challenge's sets as one dataset, or one of them as segments to predict."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from radarbench import Dataset, InputError, Spec
from radarbench.codehash import code_hash
from radarbench.contract import Array
from radarbench.data import storage
from radarbench.data.dataset import blank_samples
from radarbench.data.found import Wanted
from radarbench.data.members import Member, contents_key, member_at, members_of
from radarbench.data.sample_files import read_samples
from radarbench.data.splits import AUXILIARY

from . import SPEC
from .sets import HIGH_SNR, TARGETS, Pair

DERIVED = 1_000_000
"""A derived segment's id is its source's plus a multiple of this."""


def read_sets(path: Path | Member, auxiliary: Sequence[str], wanted: Wanted) -> Dataset:
    with members_of(path, (".csv", ".pkl")) as members:
        if isinstance(path, Path) and members and members[0].place == str(path):  # one file stands for its pair
            members = [member_at(file) for file in path.parent.iterdir() if file.stem == path.stem and file.is_file()]
        if pairs := _pairs(members):
            if wanted.like:
                return _to_predict(str(path), pairs, wanted.like)
            used = _chosen(str(path), pairs, auxiliary)
            files = [file for pair in used for file in (pair.table, pair.pickle)]
            dataset = storage.cached((contents_key(files), code_hash(read_sets)), lambda: _joined(used))
            unused = [pair.table.name.rpartition("/")[2][:-4] for pair in pairs if pair not in used]
            dataset = wanted.meta.relabelled(dataset) if wanted.meta else dataset
            return replace(dataset, notes=[f"Not used: {'; '.join(unused)}."] * bool(unused))
    return read_samples(path, **vars(wanted))


def _pairs(members: Sequence[Member]) -> list[Pair]:
    tables = {member.name.lower()[:-4]: member for member in members if member.suffix == ".csv"}
    pairs = []
    for member in (member for member in members if member.suffix == ".pkl"):
        if member.name.lower()[:-4] not in tables:
            raise InputError(f"{member} has no CSV file of the same name beside it.")
        pairs.append(Pair(tables[member.name.lower()[:-4]], member))
    return pairs


def _chosen(place: str, pairs: list[Pair], auxiliary: Sequence[str]) -> list[Pair]:
    """The training set, any labelled test set, and the auxiliary sets that were asked for."""
    used = []
    for role in ("training", "full", *auxiliary):
        fitting = [pair for pair in pairs if pair.role == role]
        fitting = fitting or [pair for pair in pairs if role == "training" and not pair.role]
        if len(fitting) > 1:
            raise InputError(f"{fitting[0].table} and {fitting[1].table} are both the {role} set. Keep one.")
        if not fitting and role != "full":
            raise InputError(f"{place} holds no {role} set: a CSV and a pickle with '{role}' in their name.")
        used += [pair for pair in fitting if role != "full" or pair.has("target_type")]
    return used


def _joined(pairs: list[Pair]) -> Dataset:
    def column(name: str, codes: dict[str, int] | None = None) -> Array:
        return np.concatenate([pair.numbers(name, codes) for pair in pairs])

    sizes = [len(pair) for pair in pairs]
    roles = np.repeat([pair.role or "training" for pair in pairs], sizes)
    y, high, segments = column("target_type", TARGETS), column("snr_type", HIGH_SNR), column("segment_id")
    sites = np.concatenate(
        [pair.words("geolocation_id") if pair.has("geolocation_id") else [""] * len(pair) for pair in pairs]
    )
    x = blank_samples((sum(sizes), *SPEC.shape))
    bursts = [pair.read_into(part) for pair, part in zip(pairs, np.split(x, np.cumsum(sizes)[:-1]), strict=True)]
    return Dataset(
        spec=SPEC,
        x=x,
        y=y,
        ids=np.char.add(np.char.add(roles, "/"), segments.astype(str)),
        groups=_tracks(roles, segments, column("track_id")),
        splits=np.select([roles == "training", roles == "full"], ["", "test"], AUXILIARY),
        tags={"snr": np.where(high, "high", "low"), "site": sites},
        aux={"snr": high.astype(np.float32), "doppler_burst": np.concatenate(bursts)},
    )


def _tracks(roles: Array, segments: Array, tracks: Array) -> Array:
    """Each segment's group: its track, or for a derived one its source's track."""
    derived = np.isin(roles, ["synthetic", "background"])
    # Sets may number their tracks alike, so those of the training set are told from the others.
    names = np.char.add(np.char.add(np.where(derived, "training", roles), "/track"), tracks.astype(str)).astype(object)
    source: dict[int, str] = {}
    for role in ("full", "experiment", "training"):  # the last wins: the full public set was renumbered
        source |= dict(zip(segments[roles == role].tolist(), names[roles == role], strict=True))
    for row in np.flatnonzero(derived):
        names[row] = source.get(segments[row] % DERIVED, names[row])
    return names.astype(str)


def _to_predict(place: str, pairs: list[Pair], like: Spec) -> Dataset:
    pair, *others = [pair for pair in pairs if not pair.has("target_type")] or pairs
    if others:
        raise InputError(f"{place} holds several sets. Give the one to predict, such as '{pair.pickle}'.")
    x = blank_samples((len(pair), *SPEC.shape))
    aux = {"doppler_burst": pair.read_into(x)}
    aux |= {"snr": pair.numbers("snr_type", HIGH_SNR).astype(np.float32)} if pair.has("snr_type") else {}
    return Dataset(
        spec=replace(SPEC, classes=like.classes),
        x=x,
        y=np.zeros(len(x)),
        ids=pair.numbers("segment_id"),
        aux=aux,
        submission=() if pair.has("target_type") else ("segment_id", "prediction"),
    )
