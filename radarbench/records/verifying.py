"""`verify`: is a record whole, and do its scores follow from its predictions? No submitted code is run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .. import registry
from ..arena import Arena, board_id
from ..choice import Choice, Part
from ..data.loading import DataRequest
from ..errors import InputError, NotAtHand
from ..hashing import file_digest
from ..scoring import second_opinion
from .files import public_files, read_predictions, read_record, read_resamples, read_submission, record_id
from .marks import mark
from .reopening import answers_of, arena_of
from .schema import CHECKSUMS, PARTS, PREDICTIONS, RECORD, Record
from .store import SHIPPED, RunName, Store

TOLERANCE = 1e-9


@dataclass
class Verdict:
    """`problems` fail it. `unchecked` says what could not be looked at, and why."""

    path: str
    model: str = ""
    problems: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    rescored: bool = False
    code_changed: bool | None = None


def verify(
    run: RunName | Sequence[RunName] = (), *, publish_marks: bool = False, runs: str | Path | None = None, **where: Any
) -> list[Verdict]:
    """Check these runs, or folders of runs; by default, the published records and the user's own."""
    store, names = Store(runs), [run] if isinstance(run, RunName) else run
    folders = [folder for name in names for folder in _folders(store, name)]
    folders = folders if names else [folder for each in (*Store.published(), store) for folder in each.folders()]
    request, arenas, verdicts = DataRequest(**where), dict[str, Arena](), []
    for folder in dict.fromkeys(folders):
        verdicts.append(verdict := Verdict(str(folder)))
        try:
            record = read_record(folder)
            verdict.model, verdict.problems, verdict.code_changed = (
                record.model.label,
                damage(record),
                code_changed(record),
            )
            if not (folder / PREDICTIONS).exists() and _is_shipped(record):
                raise NotAtHand("An installed radarbench holds no predictions. Verify this in a clone.")
            key = repr((record.board.id, record.dataset.model_dump_json(), record.task))
            # `--data` is for the runs that were named, and the user's own; not for all else that is published.
            meant = names or folder.parent != Store.published()[0].folder
            arenas[key] = arenas.get(key) or arena_of(record, request if meant else DataRequest())
            verdict.problems[:0] = _rescoring(record, arenas[key])
            verdict.rescored = not verdict.problems
        except NotAtHand as error:
            verdict.unchecked.append(f"The scores were not computed again. {error}")
        except InputError as error:
            verdict.problems = list(dict.fromkeys([*verdict.problems, str(error)]))
        if verdict.rescored:
            mark(Store(folder.parent) if publish_marks else store, record, "rescored")
    return verdicts


def _folders(store: Store, run: RunName) -> list[Path]:
    """Also those whose record is damaged, which is for `verify` to tell."""
    if isinstance(run, Record):
        return [run.folder]
    if (path := Path(run).absolute()).is_dir():
        own = any((path / name).exists() for name in (RECORD, CHECKSUMS, PREDICTIONS))
        return [path] if own else Store(path).folders()
    by_name = [
        f for each in (store, *Store.published()) for f in each.folders() if f.name[-12:].startswith(str(run)[:12])
    ]
    return by_name[:1] if len({folder.name for folder in by_name}) == 1 else [store.find(run).folder]


def _is_shipped(record: Record) -> bool:
    return record.folder.resolve().parent == SHIPPED


def damage(record: Record) -> list[str]:
    """What is wrong with a record's files, as far as they show by themselves."""
    folder, board, problems = record.folder, record.board, []
    if _is_shipped(record):
        return []
    try:
        if record_id(record.key, read_predictions(record)) != record.id:
            problems.append("The predictions were edited: with the key, they do not hash to the record's id.")
        read_resamples(record), read_resamples(record, PARTS), read_submission(record)
        lines = (folder / CHECKSUMS).read_text("utf-8", "replace").splitlines()
    except (InputError, OSError) as error:
        return [*problems, str(error)]
    if board_id(record.task, board.task_version, record.dataset, board.split, board.budget.samples) != board.id:
        problems.append("The board's id does not follow from the dataset, split and budget that the record states.")
    stated = {line[66:]: line[:64] for line in lines}
    found = {name: file_digest(folder / name) for name in public_files(folder) if name != CHECKSUMS}
    for name in sorted(name for name in stated | found if stated.get(name) != found.get(name)):
        how = "edited" if name in stated and name in found else "added or removed"
        problems.append(f"{name} was {how} after the run: see {CHECKSUMS}.")
    return problems


def code_changed(record: Record) -> bool | None:
    """Whether the installed code of the model differs from what the record was made with. None if there is none."""
    names = record.model.name.split("+")
    shelves = [*[registry.steps] * (len(names) - 1), registry.models]
    try:
        parts = tuple(Part(shelf.get(name), {}) for shelf, name in zip(shelves, names, strict=True))
    except InputError:
        return None
    return None if record.model.elsewhere else Choice(parts).code[:32] != record.model.code


def _rescoring(record: Record, arena: Arena) -> Iterator[str]:
    answers, spec = answers_of(record, arena), arena.dataset.spec
    try:
        report, truth = arena.score(answers, record.threshold), arena.dataset.truth(answers.rows)
    except (ValueError, IndexError, TypeError) as error:
        raise InputError(f"The predictions in {record.path} cannot be scored: {error}") from error
    if record.board.kind == "detection":
        other, second = "pycocotools", second_opinion.by_pycocotools(truth, answers.found, len(spec.classes))
    else:
        other, second = (
            "scikit-learn",
            second_opinion.by_scikit_learn(truth, answers.found, answers.folds, spec.positive_index),
        )
    for name, value in second.items():
        if not _same(stated := record.metrics[name].value if name in record.metrics else None, value):
            yield f"The metric {name} is {stated} in the record, but {other} gives {value} for its predictions."
    own, again = (
        record.model_dump(include=set(type(report.scores).model_fields) - {"curves"}),
        report.scores.model_dump(),
    )
    yield from [*_differences("", own, again)][:3]
    stored = read_resamples(record)
    if any(not np.allclose(stored.get(name, -1), values, 0, 1e-6, True) for name, values in report.overall.items()):
        yield "The resampled scores do not follow from the predictions."
    if (
        record.board.rank_by,
        record.board.split.test_set,
        record.board.split.test_groups,
        record.dataset.simulated,
    ) != (arena.board.rank_by, arena.board.split.test_set, arena.board.split.test_groups, arena.loaded.simulated):
        yield "The record misstates its board: the ranked metric, the test set, or whether the data is simulated."


def _differences(place: str, stated: Any, found: Any) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in stated:
            yield from _differences(f"{place}.{key}".lstrip("."), stated[key], found.get(key))
    elif not _same(stated, found) and not place.endswith("reason"):
        yield f"{place} is {str(stated)[:40]} in the record, but its predictions give {str(found)[:40]}."


def _same(a: Any, b: Any) -> bool:
    return bool(abs(a - b) <= TOLERANCE if isinstance(a, float) and isinstance(b, float) else a == b)
