"""`run`: load the data, split it, and give each model and seed its job."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from . import registry
from .arena import Arena
from .choice import ModelName, choose
from .data.loading import DataRequest, load
from .data.splits import SplitMode, make_split
from .definitions import Budget, Card, Task
from .errors import InputError, unknown
from .job import Job
from .progress import Reporter
from .records.schema import Record
from .records.store import Store

LARGEST_SEED = 2**31


def run(
    task: str,
    model: ModelName | Sequence[ModelName],
    *,
    dataset: str | None = None,
    data: str | Path | None = None,
    group_by: str | None = None,
    split: SplitMode = "safe",
    budget: str | None = None,
    epochs: int | None = None,
    size: int | None = None,
    seed: int = 0,
    seeds: int = 1,
    device: str = "auto",
    force: bool = False,
    runs: str | Path | None = None,
    quiet: bool = False,
) -> list[Record]:
    """Train and score each model with each seed, and give their records. Finished runs are reused.

    The arguments are those of `radarbench run`. Progress goes to stderr unless `quiet`.
    """
    definition, store, reporter = registry.tasks.get(task), Store(runs), Reporter(quiet)
    _check_options(split, seed, seeds, device)
    budget_name, allowed = _budget(definition, budget, epochs)
    names = [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
    choices = {(c.identity, c.code): c for c in (choose(name, store) for name in names)}.values()
    for choice in choices:
        choice.check_suits(definition)

    which = f"seeds {seed} to {seed + seeds - 1}" if seeds > 1 else f"seed {seed}"
    reporter.say(f"Task {task}: {', '.join(choice.label for choice in choices)}; {which}; budget {budget_name}.")
    loaded = load(definition, DataRequest(dataset, data, group_by, size), reporter)
    official = isinstance(loaded.source, Card) and loaded.source.official_test is not None
    arena = Arena(definition, loaded, make_split(loaded.dataset, split, official), split, budget_name, allowed)
    for line in _plan(arena, store):
        reporter.say(line)

    jobs = [Job(arena, choice, s, device, store, reporter) for s in range(seed, seed + seeds) for choice in choices]
    return [_obtain(job, force) for job in jobs]


def _obtain(job: Job, force: bool) -> Record:
    name = f"{job.choice.label}, seed {job.seed}"
    if not force and (record := job.finished()):
        job.reporter.say(f"{name}: already run; --force trains it again.")
        return record
    job.reporter.say(f"{name}:")
    with job.store.workspace(job.key) as workspace:
        # Another process may have held the workspace, and finished this very run in it.
        return (None if force else job.finished()) or job.execute(workspace)


def _plan(arena: Arena, store: Store) -> Iterator[str]:
    info, board = arena.dataset_info, arena.board
    yield (
        f"Data {info.label} ({'simulated' if info.simulated else 'measured'}): {len(info.spec.classes)} class(es), "
        f"input {'x'.join(map(str, info.spec.shape))}; {info.counts['train']:,} samples to train, "
        f"{info.counts['val']:,} to validate, {info.counts['test']:,} to test in {board.split.test_groups:,} groups."
    )
    yield from (f"  Repaired: {count:,} {repair}." for repair, count in info.repairs.items())
    yield from (f"  {note}" for note in [*info.notes, *board.split.notes, *arena.cautions()])
    yield (
        f"Each fit sees up to {board.budget.samples:,} samples ({board.budget.samples / info.counts['train']:.1f} "
        f"epochs). Records go to {store.folder}."
    )


def _budget(task: Task, name: str | None, epochs: int | None) -> tuple[str, Budget]:
    if epochs is None:
        if (name := name or "quick") not in task.budgets:
            raise unknown("budget", name, task.budgets)
        return name, task.budgets[name]
    if name or epochs < 1:
        raise InputError("Give --budget or --epochs, not both." if name else "--epochs must be at least 1.")
    return f"{epochs}-epoch", Budget(epochs=epochs)


def _check_options(split: str, seed: int, seeds: int, device: str) -> None:
    if split not in get_args(SplitMode):
        raise unknown("split", split, get_args(SplitMode))
    if not 0 <= seed < LARGEST_SEED or not 1 <= seeds <= 1000:
        raise InputError(f"--seed must be from 0 to {LARGEST_SEED - 1}, and --seeds from 1 to 1000.")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise unknown("device", device, ["auto", "cpu", "cuda", "cuda:0", "mps"])
    if device not in ("auto", "cpu"):
        from .training.device import choose_device

        choose_device(device)
