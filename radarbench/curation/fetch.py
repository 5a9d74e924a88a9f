"""`data get`: a dataset from its authors, checked against its hash."""

import os
from pathlib import Path

from .. import registry
from ..definitions import Card
from ..errors import InputError, RunError, unknown


def get_data(dataset: str, to: str | Path | None = None) -> Path:
    """Download a card's data into `to`, by default `$RADARBENCH_DATA/NAME`, and give that folder."""
    import pooch

    shelves = (registry.datasets(task.name).all() for task in registry.tasks.all())
    cards = {card.name: card for shelf in shelves for card in shelf if isinstance(card, Card) and card.source}
    if dataset not in cards:
        raise unknown("real dataset", dataset, cards)
    if not (download := cards[dataset].download):
        raise InputError(f"Its authors host '{dataset}' where no program can fetch it. {cards[dataset].source}")
    address, sha256 = download
    folder = Path(to or Path(os.environ.get("RADARBENCH_DATA") or "data") / dataset).expanduser().absolute()
    file = folder / address.rpartition("/")[2]
    if file.exists() and pooch.file_hash(file) != sha256:
        raise InputError(f"{file} exists, and is not the authors' file. Move it, or give another folder with --to.")
    try:
        pooch.retrieve(address, f"sha256:{sha256}", file.name, folder)
    except (OSError, ValueError) as error:
        raise RunError(f"{address} could not be fetched intact: {error}") from error
    return folder
