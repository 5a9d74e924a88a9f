"""`sweep`: plan the runs, skip those that are done, and hand the rest to an executor."""

import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ..arena import Arena
from ..errors import InputError
from ..job import Job
from ..progress import Reporter
from ..records.schema import Record
from ..records.store import Store
from ..runner import check_options
from .executors import Cluster, Executor, Processes, Serial
from .forecast import seconds_for
from .orders import Failure, Order, attempted
from .planning import Wish, read_sweep


@dataclass
class Entry:
    """One run of a sweep. `seconds` is a dry run's estimate; `problem` says why it failed or cannot run."""

    task: str
    dataset: str
    model: str
    seed: int
    status: Literal["to run", "ran", "finished before", "published", "failed", "cannot run"] = "to run"
    record: Record | None = None
    seconds: float | None = None
    problem: str | None = None


def sweep(
    file: str | Path,
    *,
    model: Sequence[str] = (),
    jobs: int = 1,
    scheduler: str | None = None,
    dry_run: bool = False,
    device: str = "auto",
    runs: str | Path | None = None,
    quiet: bool = False,
    **overrides: Any,
) -> list[Entry]:
    """Do the runs of a TOML file, and of any added `model`. `overrides` are data options, budget, epochs and seeds."""
    store, reporter = Store(runs), Reporter(quiet)
    check_options(0, 1, "auto" if scheduler else device)
    if jobs < 1 or (scheduler and jobs > 1):
        raise InputError("Give --jobs from 1, or --scheduler, and not both.")
    wishes = read_sweep(file, {key: value for key, value in overrides.items() if value is not None}, model, store)
    known = {record.key: record for record in store.with_published()}
    arenas: dict[str, Arena | Failure] = {}
    entries: dict[object, Entry] = {}
    work, token = [], uuid.uuid4().hex
    for wish in wishes:
        if (place := repr(wish.terms)) not in arenas:
            arenas[place] = _opened(wish, reporter)
        job = _job(wish, arenas[place], device, store, reporter)
        if (key := job.key if isinstance(job, Job) else (place, wish.choice.label, wish.seed)) in entries:
            continue
        name = job.arena.dataset_info.label if isinstance(job, Job) else wish.terms.request.dataset or "files"
        entry = entries[key] = Entry(wish.terms.task_name, name, wish.choice.label, wish.seed)
        if isinstance(job, Failure):
            entry.status, entry.problem = "cannot run", job.message
        elif record := known.get(job.key):
            entry.status, entry.record = (
                "finished before" if record.folder.parent == store.folder else "published",
                record,
            )
        else:
            work.append((job, Order.of(job, wish.terms, token)))
    if dry_run:
        _forecast([(job, entries[job.key]) for job, _ in work], list(known.values()))
        return list(entries.values())

    reporter.say(f"{len(work):,} of {len(entries):,} runs to do. Records go to {store.folder}.")
    executor: Executor = Cluster(scheduler) if scheduler else Processes(jobs) if jobs > 1 else Serial()
    with closing(executor.run(work)) as outcomes:
        for number, (job, outcome) in enumerate(outcomes, 1):
            entry = entries[job.key]
            if isinstance(outcome, Failure):
                entry.status, entry.problem, told = "failed", outcome.message, f"failed: {outcome.message}"
            else:
                score = outcome.metrics[outcome.board.rank_by].value
                entry.status, entry.record, told = (
                    "ran",
                    outcome,
                    f"{outcome.board.rank_by} {score and round(score, 3)}",
                )
            reporter.say(f"[{number}/{len(work)}] {entry.model} on {entry.dataset}, seed {entry.seed}: {told}")
    return list(entries.values())


def _opened(wish: Wish, reporter: Reporter) -> Arena | Failure:
    try:
        arena = wish.terms.arena(reporter)
    except InputError as error:
        return Failure(str(error))
    for line in arena.account():
        reporter.say(line)
    return arena


def _job(wish: Wish, arena: Arena | Failure, device: str, store: Store, reporter: Reporter) -> Job | Failure:
    if isinstance(arena, Failure):
        return arena
    unsuited: Failure | None = attempted(partial(wish.choice.check_suits, arena.task))
    return unsuited or Job(arena, wish.choice, wish.seed, device, store, reporter)


def _forecast(work: Sequence[tuple[Job, Entry]], earlier: Sequence[Record]) -> None:
    forecasts: dict[tuple[str, str], float | Failure | None] = {}
    for job, entry in work:
        if (like := (job.arena.key, job.choice.identity)) not in forecasts:
            forecasts[like] = attempted(partial(seconds_for, job, earlier))
        if isinstance(outcome := forecasts[like], Failure):
            entry.status, entry.problem = "cannot run", outcome.message
        else:
            entry.seconds = outcome
