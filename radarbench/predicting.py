"""`predict`: a finished run's model on new files, read as its training data was."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import registry, settings
from .contract import Array
from .data import images, sample_files, touchstone
from .data.dataset import Dataset
from .data.detection.folders import Export
from .data.loading import FILES, source_named
from .data.members import Member, members_of
from .definitions import Card
from .errors import InputError
from .outside.boxes import BOX_COLUMNS
from .records.schema import Record
from .records.store import RunName
from .settings import declared
from .spec import Axis, Spec
from .trained import Trained, load

if TYPE_CHECKING:
    import pandas as pd

FILES_AT_ONCE = 256


@dataclass(frozen=True)
class Predicted:
    """A table. `submission` is set when it is in a challenge's own format."""

    columns: Sequence[str]
    rows: list[tuple[Any, ...]]
    summary: str
    submission: bool = False

    def as_dictionaries(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def predict(
    run: RunName | Trained, files: str | Path | Sequence[str | Path], threshold: float | None = None
) -> "pd.DataFrame":
    """A table of what `run` finds in these files and folders. Use `load` for a run in another folder of runs."""
    import pandas as pd

    places = [Path(place) for place in ([files] if isinstance(files, str | Path) else files)]
    check_places(places)
    found = predictions(run if isinstance(run, Trained) else load(run), places, threshold)
    return pd.DataFrame(found.rows, columns=list(found.columns))


def check_places(places: Sequence[Path], out: Path | None = None) -> None:
    for place in places:
        if not place.exists():
            raise InputError(f"{place}: no such file or folder.")
        if out and out.exists() and out.samefile(place):
            raise InputError(f"--out {out} is one of the files to predict. Give another name.")


def predictions(trained: Trained, places: Sequence[Path], threshold: float | None) -> Predicted:
    if trained.record.board.kind == "detection":
        return _detections(trained, places, threshold)
    if threshold is not None:
        raise InputError("--threshold is for detectors. A classifier gives the probability of every class.")
    return _classes(trained, places)


def _detections(trained: Trained, places: Sequence[Path], threshold: float | None) -> Predicted:
    """A row for each detection, by file and then by falling score."""
    least = trained.record.threshold or 0 if threshold is None else threshold
    if not 0 <= least <= 1:
        raise InputError(f"--threshold {threshold}: give a score from 0 to 1.")
    readers: dict[str, Callable[[], Array]] = {}
    several_files = registry.tasks.get(trained.record.task).unlabelled
    for place in places:
        files = Export(place).samples if place.is_dir() else [place]
        if not (
            own := (several_files and several_files(place)) or {str(f): partial(images.read_image, f) for f in files}
        ):
            raise InputError(f"{place} holds no samples ({', '.join(images.SUFFIXES)}).")
        readers |= own
    rows, paths = [], list(readers)
    for first in range(0, len(paths), FILES_AT_ONCE):
        some = paths[first : first + FILES_AT_ONCE]
        found = trained.detect([readers[path]() for path in some], np.array(some, str))
        for path, boxes in zip(some, found, strict=True):
            kept = boxes[np.argsort(-boxes.scores, kind="stable")[: (boxes.scores >= least).sum()]]
            each = zip(kept.labels.tolist(), kept.scores.tolist(), kept.xyxy.tolist(), strict=True)
            rows += [(str(path), trained.classes[label], score, *xyxy) for label, score, xyxy in each]
    return Predicted(BOX_COLUMNS, rows, f"{len(rows):,} detection(s) in {len(paths):,} file(s)")


def _classes(trained: Trained, places: Sequence[Path]) -> Predicted:
    """A row for each sample, with its likeliest class and the probability of each."""
    spec, read = trained.record.dataset.spec, _reader_of(trained.record)
    batches = [(place, batch) for given in places for place, batch in read(given)]
    for place, batch in batches:
        _check_fit(place, batch.spec, spec)
    x = np.concatenate([batch.x for _, batch in batches])
    shared = [name for name in spec.aux if all(name in batch.aux for _, batch in batches)]
    found = trained.predict(x, {name: np.concatenate([batch.aux[name] for _, batch in batches]) for name in shared})
    summary, first = f"{len(x):,} sample(s)", batches[0][1]
    if first.submission and len(batches) == 1 and spec.positive_index is not None:
        pairs = zip(map(int, first.ids), found[:, spec.positive_index].round(9).tolist(), strict=True)
        return Predicted(first.submission, list(pairs), summary, submission=True)
    names = [(place, name if len(batch) > 1 else "") for place, batch in batches for name in batch.ids.tolist()]
    rows = [(*name, spec.classes[own.argmax()], *own.round(9).tolist()) for name, own in zip(names, found, strict=True)]
    return Predicted(("file", "sample", "class", *(f"p_{name}" for name in spec.classes)), rows, summary)


def _reader_of(record: Record) -> Callable[[Path], Iterator[tuple[str, Dataset]]]:
    """Reads each file in a place, with those of the training data's settings that bear on reading."""
    info, task = record.dataset, registry.tasks.get(record.task)
    card = source_named(task, FILES if info.simulated else info.source)
    assert isinstance(card, Card) and card.read
    read: Callable[..., Dataset] = card.read if "like" in declared(card.read) else sample_files.read_samples
    own = partial(read, like=info.spec, **{k: v for k, v in info.params.items() if k in settings.parameters(read)})

    def each(place: Path) -> Iterator[tuple[str, Dataset]]:
        with members_of(place, (*sample_files.SUFFIXES, *touchstone.SUFFIXES, *card.companions)) as members:
            alone = place.is_file() and place.suffix.lower() != ".zip"
            whole = alone or not members or any(member.suffix in card.companions for member in members)
            files: Sequence[Member | Path] = [place] if whole else members
            yield from ((str(file), own(file)) for file in files)

    return each


def _check_fit(place: str, given: Spec, trained: Spec) -> None:
    for own, wanted in zip(given.axes, trained.axes, strict=False):
        same = len(own.points) == len(wanted.points) and np.allclose(own.points, wanted.points, rtol=1e-6, atol=0)
        if own.points and wanted.points and not same:
            raise InputError(f"{place} is on the grid {_grid(own)}, but the model was trained on {_grid(wanted)}.")
    if given.shape != trained.shape:
        found, needed = (f"{'complex ' * s.is_complex}{'x'.join(map(str, s.shape_as_read))}" for s in (given, trained))
        raise InputError(f"{place} holds samples of shape {found}, but the model was trained on {needed}.")


def _grid(axis: Axis) -> str:
    return f"{axis.points[0]:.8g} to {axis.points[-1]:.8g} {axis.unit} in {len(axis.points)} {axis.name} points"
