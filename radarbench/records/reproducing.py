"""`reproduce`: train again from a record, and say how near the outcome is."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ..choice import ModelName, choose
from ..data import cache
from ..data.loading import DataRequest
from ..errors import InputError
from ..job import Job
from ..progress import Reporter
from ..runner import check_options
from ..search import Search
from ..trained import choice_of
from .files import read_predictions, record_id
from .marks import mark
from .reopening import arena_of
from .schema import SOURCE, Metric
from .store import RunName, Store
from .verifying import damage


@dataclass(frozen=True)
class Reproduction:
    """`notes` name what was not as in the original run."""

    outcome: Literal["identical", "within the interval", "different"]
    metric: str
    original: Metric
    repeated: Metric
    notes: list[str]


def reproduce(
    run: RunName,
    *,
    model: ModelName | None = None,
    device: str = "auto",
    publish_marks: bool = False,
    runs: str | Path | None = None,
    quiet: bool = False,
    **where: Any,
) -> Reproduction:
    """`model` names the adapter's file, which a record never may. The new run is not kept."""
    store = Store(runs)
    record = store.find(run)
    info, then = record.model, record.provenance
    check_options(record.seed, 1, device)
    if info.elsewhere:
        raise InputError(f"'{info.name}' was trained elsewhere, so there is nothing to repeat. `verify` rescores it.")
    if problems := damage(record):
        raise InputError(f"{record.path}: {problems[0]}")
    try:
        choice = choice_of(record, choose(model, store) if model else None, store)
    except InputError as error:
        kept = f" Its source is in {record.folder / SOURCE}; read it first, as it runs with your rights."
        raise InputError(f"{error}{kept * (record.folder / SOURCE).is_dir()}") from error
    if info.search:
        choice = replace(choice, search=Search.of(info.search, None if info.grid else record.training.tuning_trials))
    arena = arena_of(record, DataRequest(**where))
    with tempfile.TemporaryDirectory(dir=cache.root()) as folder:
        again = Job(arena, choice, record.seed, device, Store(folder), Reporter(quiet)).obtain()
        identical = record_id(record.key, read_predictions(again)) == record.id

    now, notes = again.provenance, []
    if again.model.code != info.code:
        commit = (
            f"commit {then.commit}{', with uncommitted changes' * bool(then.dirty)}"
            if then.commit
            else "an unknown commit"
        )
        notes.append(
            f"The code has changed. The record was made by radarbench {then.versions.get('radarbench')} at {commit}."
        )
    for before, after in ((then.versions, now.versions), (then.hardware, now.hardware)):
        notes += [
            f"{key} was {before[key]}, and is {after[key]}."
            for key in before
            if after.get(key, before[key]) != before[key]
        ]
    original, repeated = (own.metrics[record.board.rank_by] for own in (record, again))
    within = (
        original.low is not None
        and repeated.value is not None
        and original.low <= repeated.value <= (original.high or 0)
    )
    same = identical and original.value is not None and abs(original.value - (repeated.value or 0)) < 1e-9
    if same or within:
        mark(Store(record.folder.parent) if publish_marks else store, record, "reproduced")
    outcome: Any = "identical" if same else "within the interval" if within else "different"
    return Reproduction(outcome, record.board.rank_by, original, repeated, notes)
