"""Visible and infrared images in folders of their own, joined into samples of four channels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from radarbench import Dataset, InputError
from radarbench.contract import Array
from radarbench.data import cache
from radarbench.data.detection import writers
from radarbench.data.detection.folders import Export
from radarbench.data.detection.reader import Format, Reading, dataset_of, find_annotations, read_images
from radarbench.data.images import SUFFIXES, decode_all, read_image
from radarbench.data.unpacking import unpacked
from radarbench.hashing import digest

from . import kaist

VISIBLE, INFRARED = {"visible", "rgb", "vis"}, {"infrared", "lwir", "ir", "thermal"}


def read_pairs(path: Path, reading: Reading, format: Format) -> Dataset:
    if reading.labels:
        raise InputError("--labels is for renders of matrices. Keep the labels in the folder that holds visible/.")
    with unpacked(path) as place:
        if place.suffix.lower() == ".json" and kaist.is_kaist_json(place):
            export, documents = Export(place.parent, only=[place]), [place]
        else:
            export = Export(place if place.is_dir() else place.parent, reading.skipped)
            documents = [file for file in export.files[".json"] if kaist.is_kaist_json(file)]
        if found := kaist.read_kaist(export, documents):
            return kaist.described(_with_infrared(dataset_of(found, reading), export))
        visible, infrared = _sides(export)
        if not infrared and not visible:  # labels alone, or arrays that hold both sensors
            if (dataset := read_images(path, reading, format)).spec.shape[0] not in (0, 4):
                raise InputError(f"{path} needs the folders visible/ and infrared/, with the same names in both.")
            return dataset
        _partners(export, list(visible.values()), both_ways=True)
        others = {*reading.skipped, *infrared.values()}
        others |= {file.with_suffix(suffix) for file in infrared.values() for suffix in (".txt", ".xml")}
        found = find_annotations(place, replace(reading, skipped=others), format, place != path)[1]
        return _with_infrared(dataset_of(found, reading), export)


def unlabelled_pairs(path: Path) -> dict[str, Callable[[], Array]]:
    """For `predict`: a way to read each pair in a folder. Nothing if it holds none."""
    if not path.is_dir() or not (visible := list(_sides(export := Export(path))[0].values())):
        return {}
    pairs = zip(visible, _partners(export, visible, both_ways=True), strict=True)
    return {str(pair[0]): partial(_read_pair, *pair) for pair in pairs}


def write_pairs(dataset: Dataset, folder: Path) -> list[str]:
    names = []
    for row in range(len(dataset)):
        both = (
            _read_pair(*dataset.files[row])
            if dataset.files and len(dataset.files[row]) == 2
            else writers.original(dataset, row)
        )
        writers.write_image(both[3:], writers.place(folder / "infrared", dataset, row))
        names.append(writers.write_image(both[:3], writers.place(folder / "visible", dataset, row)))
    return writers.write_voc_labels(dataset, folder, [name.relative_to(folder).as_posix() for name in names])


def _key(export: Export, file: Path) -> tuple[str, ...]:
    """What the two images of a pair have in common."""
    return (
        *(part for part in export.name(file.parent).lower().split("/") if part not in VISIBLE | INFRARED),
        file.stem.lower(),
    )


def _sides(export: Export) -> list[dict[tuple[str, ...], Path]]:
    images = [
        (file, export.words(file.parent)) for file in export.with_suffixes(SUFFIXES) if export.may_be_sample(file)
    ]
    return [{_key(export, file): file for file, words in images if words & side} for side in (VISIBLE, INFRARED)]


def _partners(export: Export, images: Sequence[Path], both_ways: bool = False) -> list[Path]:
    visible, infrared = _sides(export)
    alone = [(file, "infrared") for file in images if _key(export, file) not in infrared]
    alone += [(file, "visible") for key, file in infrared.items() if both_ways and key not in visible]
    if alone:
        raise InputError(
            f"{alone[0][0]} has no {alone[0][1]} partner of the same name ({len(alone):,} images have none)."
        )
    return [infrared[_key(export, file)] for file in images]


def _with_infrared(visible: Dataset, export: Export) -> Dataset:
    if not visible.has_samples:
        return visible
    files = [own[0] for own in visible.files]
    partners = _partners(export, files)
    infrared, sizes = decode_all(partners, visible.spec.shape[-1]), visible.image_sizes(np.arange(len(files)))
    for row in np.flatnonzero((infrared.sizes != sizes).any(1))[:1]:
        _read_pair(files[row], partners[row])  # which refuses them
    digests = [digest(*pair) for pair in zip(visible.digests.tolist(), infrared.digests.tolist(), strict=True)]

    def join(folder: Path) -> None:
        shape, dtype = (len(files), 4, *visible.spec.shape[1:]), np.result_type(visible.x, infrared.x)
        x = np.lib.format.open_memmap(folder / "x.npy", "w+", dtype, shape)
        for row in range(len(x)):
            x[row] = _stacked(visible.x[row], infrared.x[row])

    x = np.load(cache.filled(cache.root() / "pairs" / digest(digests, visible.spec.shape)[:32], join) / "x.npy", "r")
    spec = replace(visible.spec, shape=x.shape[1:], dtype=x.dtype.name)
    return replace(visible, spec=spec, x=x, digests=np.array(digests), files=list(zip(files, partners, strict=True)))


def _read_pair(visible: Path, infrared: Path) -> Array:
    first, second = read_image(visible), read_image(infrared)
    if first.shape[1:] != second.shape[1:]:
        sizes = ["{}x{}".format(*image.shape[:0:-1]) for image in (first, second)]
        raise InputError(f"{visible} is {sizes[0]}, but its partner {infrared} is {sizes[1]}. Align them first.")
    return _stacked(first, second)


def _stacked(visible: Array, infrared: Array) -> Array:
    """An infrared image that was saved in colour counts by its mean."""
    heat = infrared.mean(0, keepdims=True)
    heat = (heat.round() if infrared.dtype == np.uint8 else heat).astype(infrared.dtype)
    return np.concatenate([np.broadcast_to(visible[:3], (3, *visible.shape[1:])), heat])
