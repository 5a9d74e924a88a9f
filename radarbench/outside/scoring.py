"""`score`: another tool's predictions, as an ordinary record."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arena import Answers, Arena
from ..contract import Array, Watcher
from ..data.loading import FILES, DataRequest, load
from ..data.names import Names, file_stems, image_number
from ..data.splits import Fold, Split, SplitMode, given_fold
from ..definitions import Budget
from ..errors import InputError
from ..hashing import digest
from ..progress import Reporter
from ..recording import recorded
from ..records.provenance import provenance
from ..records.schema import Cost, ModelInfo, Record, Training
from ..records.store import Store
from ..scoring.detection import USUAL_THRESHOLD
from ..terms import Terms, split_of
from .boxes import read_boxes
from .probabilities import read_probabilities

ELSEWHERE = "elsewhere"
FEWEST_TO_TELL = 5
"""Predictions for fewer samples than this may fall within a test split of our own making by chance."""


def score(
    task: str,
    predictions: str | Path,
    *,
    dataset: str | None = None,
    data: str | Path | None = None,
    labels: str | Path | None = None,
    meta: str | Path | None = None,
    group_by: str | None = None,
    split: SplitMode = "safe",
    name: str | None = None,
    threshold: float | None = None,
    first_class: int | None = None,
    params: int | None = None,
    bflops: float | None = None,
    seed: int = 0,
    runs: str | Path | None = None,
    quiet: bool = False,
) -> Record:
    """Score a file of predictions, and keep the record. The arguments are those of `radarbench score`."""
    terms = Terms(task, DataRequest(dataset, data, labels, meta, group_by, truth_only=True), split)
    file, store, reporter = Path(predictions).expanduser(), Store(runs), Reporter(quiet)
    if not file.exists():
        raise InputError(f"{file}: no such file or folder. Check --predictions.")
    if not all(0 <= (figure or 0) < math.inf for figure in (threshold, params, bflops)):
        raise InputError("--threshold, --params and --bflops must be finite, and not negative.")
    arenas = list(outside_arenas(terms, reporter))
    if terms.task.kind == "detection":
        arena, answers = _detections(arenas, file, first_class)
        threshold = USUAL_THRESHOLD if threshold is None else threshold
    elif threshold is None:
        arena, answers = _probabilities(arenas, file)
    else:
        raise InputError("--threshold is for detectors. A classifier is scored by its likeliest class.")
    for line in arena.account():
        reporter.say(line)

    name = name or file.absolute().stem
    model = {"name": name, "label": name, "params": {}, "steps": [], "identity": digest(ELSEWHERE, name)[:32]}
    cost = Cost(params=params, macs=None if bflops is None else round(bflops * 1e9 / 2))
    key = digest(arena.key, model, cost.model_dump(), threshold, seed)[:32]
    with store.workspace(key) as workspace:
        record = recorded(
            arena,
            answers,
            arena.score(answers, threshold),
            workspace / "record",
            key=key,
            seed=seed,
            model=ModelInfo.model_validate(model | {"code": "", "pretrained": False, "saved": False, ELSEWHERE: True}),
            validation={},
            cost=cost,
            training=Training(samples_seen=None, curves=[], notes=["Trained elsewhere; any cost is as declared."]),
            provenance=provenance({}),
        )
        return store.add(record, workspace / "record")


def outside_arenas(terms: Terms, watcher: Watcher) -> Iterator[Arena]:
    """The test sets that predictions may be for: the one in use; then the data's own, or else all of it."""
    loaded = load(terms.task, terms.request, watcher)
    dataset, group, given = loaded.dataset, loaded.evidence.group, given_fold(loaded.dataset.splits)
    arena = Arena(terms.task, loaded, Split([], group), "safe", ELSEWHERE, Budget())
    in_use = None
    if given or (dataset.has_samples and not any(np.isin(dataset.splits, ["val", "test"]))):
        with suppress(InputError):  # too small to train on, which does not matter here
            in_use = split_of(loaded, terms.split)
    if in_use:
        yield replace(arena, split=in_use, mode=terms.split)
    if given:
        leaked = int(given.leaking(group).sum())
        own = Split([given], group, leaked, ["The data's own test split is scored."])
        yield replace(arena, split=own, mode="as-given" if leaked else "safe")
    elif not (loaded.simulated and in_use):
        none = np.empty(0, int)
        yield replace(
            arena, split=Split([Fold(none, none, np.arange(len(dataset)))], group, 0, ["All samples are the test."])
        )


def _detections(arenas: Sequence[Arena], file: Path, first_class: int | None) -> tuple[Arena, Answers]:
    own_format = arenas[0].task.results
    claims = (own_format and own_format(file)) or read_boxes(file)
    arena, rows = _meant(arenas, file, claims.names)
    found = claims.of_rows(arena.dataset, rows, arena.test_rows, first_class)
    return arena, Answers(arena.test_rows, arena.test_folds, found)


def _probabilities(arenas: Sequence[Arena], file: Path) -> tuple[Arena, Answers]:
    table = read_probabilities(file, arenas[0].dataset.spec)
    arena, rows = _meant(arenas, file, table.names)
    ids, counts = arena.dataset.ids, np.bincount(rows, minlength=len(arena.dataset))
    if counts.max() > 1:
        raise InputError(f"{file} has {counts.max()} rows for the sample '{ids[counts.argmax()]}'.")
    if len(missing := arena.test_rows[counts[arena.test_rows] == 0]):
        raise InputError(f"{file} has no row for the sample '{ids[missing[0]]}' ({len(missing):,} are missing).")
    line = np.zeros(len(ids), int)
    line[rows] = np.arange(len(rows))
    return arena, Answers(arena.test_rows, arena.test_folds, table.values[line[arena.test_rows]])


def _meant(arenas: Sequence[Arena], file: Path, names: Sequence[str]) -> tuple[Arena, Array]:
    """The first arena whose test set has every sample that is named, and the row of each."""
    loaded, dataset = arenas[0].loaded, arenas[0].dataset
    ids = dataset.ids.tolist()
    exported = [stems := file_stems(ids), [str(image_number(stem)) for stem in stems]]
    if len(names) < FEWEST_TO_TELL and loaded.source.name == FILES and not given_fold(dataset.splits):
        arenas = arenas[-1:]
    outside = []
    for arena in arenas:
        tested = np.isin(np.arange(len(ids)), arena.test_rows)
        rows = Names(ids, [*filter(None, [dataset.aliases]), *exported], tested).rows(file, names)
        if (unknown := np.flatnonzero(rows < 0)).size:
            example = dataset.aliases[0] if dataset.aliases else ids[arena.test_rows[0]]
            raise InputError(
                f"{file}: unknown id '{names[int(unknown[0])]}' ({len(unknown):,} of {len(names):,} are). "
                f"The test samples have names such as '{example}'."
            )
        if tested[rows].all():
            return arena, rows
        outside.append(names[int(tested[rows].argmin())])
    raise InputError(
        f"{file}: '{outside[0]}' is not in the test split, and only that is scored. `data export` writes it."
    )
