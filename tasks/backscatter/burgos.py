"""The Burgos table: a row for each view, with 291 mean magnitudes and then 291 mean phases."""

from pathlib import Path

import numpy as np

from radarbench import Dataset, InputError
from radarbench.data.arrays import read_array
from radarbench.data.found import Found, Wanted
from radarbench.data.members import members_of

MATERIALS = ("cardboard", "plastic", "glass")
OBJECTS = VIEWS = 10
SHAPE = (len(MATERIALS) * OBJECTS * VIEWS, 582)


def read_table(path: Path) -> Dataset:
    with members_of(path, (".npy",)) as members:
        named = [member for member in members if member.name.endswith("conjunto_datos.npy")] or members
        if len(named) != 1:
            raise InputError(f"{path} is not conjunto_datos.npy, and does not hold it once.")
        x = read_array(named[0], Wanted())
    if x.shape != SHAPE:
        raise InputError(f"{named[0]} has shape {x.shape}. Its labels follow from the order of {SHAPE[0]} rows of 582.")
    material, number, view = np.unravel_index(np.arange(len(x)), (len(MATERIALS), OBJECTS, VIEWS))
    labels = np.array(MATERIALS)[material]
    groups = np.array([f"{label}{own}" for label, own in zip(labels, number, strict=True)])
    ids = np.array([f"{group}/view{own}" for group, own in zip(groups, view, strict=True)])
    return Found(str(named[0]), x, ids, {"label": labels, "group": groups}, {"view": view}).dataset(None)
