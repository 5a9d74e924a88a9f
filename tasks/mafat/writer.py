"""Segments in the challenge's format: a training set and a labelled test set, each a CSV and a pickle."""

import pickle
from pathlib import Path

import numpy as np

from radarbench import Dataset, InputError
from radarbench.data.writers import as_read, write_table

from . import SPEC

FILES = {
    "training": "MAFAT RADAR Challenge - Training Set V1",
    "full": "MAFAT RADAR Challenge - FULL Public Test Set V1",
}


def write_sets(dataset: Dataset, folder: Path) -> list[str]:
    if (dataset.spec.shape, dataset.spec.classes, dataset.spec.aux) != (SPEC.shape, SPEC.classes, SPEC.aux):
        raise InputError(
            "The challenge's format needs 128x32 I/Q with its SNR flag and Doppler burst. Use --format npz."
        )
    roles = np.where(dataset.splits == "test", "full", "training")
    tracks = np.unique(dataset.groups, return_inverse=True)[1]
    for role in np.unique(roles).tolist():
        rows = np.flatnonzero(roles == role)
        columns = {
            "segment_id": rows,
            "track_id": tracks[rows],
            "geolocation_id": dataset.tags["site"][rows],
            "snr_type": np.where(dataset.aux["snr"][rows], "HighSNR", "LowSNR"),
            "target_type": np.array(SPEC.classes)[dataset.y[rows]],
        }
        write_table(folder / f"{FILES[role]}.csv", columns)
        bursts, iq = dataset.aux["doppler_burst"][rows], np.asarray(as_read(dataset)[rows])
        with (folder / f"{FILES[role]}.pkl").open("wb") as file:
            pickle.dump({"segment_id": rows, "doppler_burst": bursts, "iq_sweep_burst": iq}, file, 4)
    return [f"{role}/{row}" for row, role in enumerate(roles)]
