"""`run` and `tune`: load the data, split it, and give each model and seed its job."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .choice import Choice, ModelName, choose
from .data.loading import DataRequest
from .data.splits import SplitMode
from .errors import InputError, unknown
from .job import Job
from .progress import Reporter
from .records.schema import Record
from .records.store import Store
from .search import Search
from .terms import Terms

LARGEST_SEED = 2**31


def run(
    task: str,
    model: ModelName | Choice | Sequence[ModelName],
    *,
    dataset: str | None = None,
    data: str | Path | None = None,
    labels: str | Path | None = None,
    meta: str | Path | None = None,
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
    terms = Terms(task, DataRequest(dataset, data, labels, meta, group_by, size), split, budget, epochs)
    store, reporter = Store(runs), Reporter(quiet)
    check_options(seed, seeds, device)
    names = [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
    chosen = [name if isinstance(name, Choice) else choose(name, store) for name in names]
    choices = {(choice.identity, choice.code): choice for choice in chosen}.values()
    for choice in choices:
        choice.check_suits(terms.task)

    which = f"seeds {seed} to {seed + seeds - 1}" if seeds > 1 else f"seed {seed}"
    reporter.say(f"Task {task}: {', '.join(choice.label for choice in choices)}; {which}; budget {terms.budget_name}.")
    arena = terms.arena(reporter)
    for line in arena.account():
        reporter.say(line)
    samples, train = arena.board.budget.samples, arena.dataset_info.counts["train"]
    reporter.say(
        f"Each fit sees up to {samples:,} samples ({samples / train:.1f} epochs). Records go to {store.folder}."
    )

    jobs = [Job(arena, choice, s, device, store, reporter) for s in range(seed, seed + seeds) for choice in choices]
    return [job.obtain(force) for job in jobs]


def tune(
    task: str,
    model: ModelName,
    search: Mapping[str, str | Sequence[Any]] | None = None,
    trials: int | None = None,
    **options: Any,
) -> list[Record]:
    """Like `run`, but each fold first chooses among the model's settings, on its own validation split.

    `search` lists each setting's values, or gives a range as "low..high"; by default it is the model's own. Without
    `trials` every combination is tried; with it, Optuna chooses that many.
    """
    choice = choose(model, Store(options.get("runs")))
    if not (space := search or choice.parts[-1].adapter.search):
        raise InputError(f"'{choice.name}' has no search of its own. Give one, as in --search lr=0.001,0.01.")
    planned = Search.of(space, trials)
    for corner in planned.corners():
        choice.with_settings(corner)
    return run(task, replace(choice, search=planned), **options)


def check_options(seed: int, seeds: int, device: str) -> None:
    if not 0 <= seed < LARGEST_SEED or not 1 <= seeds <= 1000:
        raise InputError(f"--seed must be from 0 to {LARGEST_SEED - 1}, and --seeds from 1 to 1000.")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise unknown("device", device, ["auto", "cpu", "cuda", "cuda:0", "mps"])
    if device not in ("auto", "cpu"):
        from .training.device import choose_device

        choose_device(device)
