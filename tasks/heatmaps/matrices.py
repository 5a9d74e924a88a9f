"""The paper's format: a CSV matrix for each heatmap, with YOLO labels."""

from pathlib import Path

from radarbench import Dataset, InputError
from radarbench.contract import Array
from radarbench.data.detection.writers import write_yolo
from radarbench.data.writers import write_matrix


def write_matrices(dataset: Dataset, folder: Path) -> list[str]:
    return write_yolo(dataset, folder, _write)


def _write(image: Array, stem: Path) -> Path:
    if (image[1:] != image[0]).any():
        raise InputError(f"'{stem.name}' is in colour, and a CSV matrix has one channel. Use --format yolo.")
    write_matrix(file := Path(f"{stem}.csv"), image[0])
    return file
