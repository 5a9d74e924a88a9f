"""For `--dry-run`: whether a job can run on its data, and about how long it takes. Nothing is fitted."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..contract import RunContext
from ..job import Job
from ..pipeline import Stage
from ..records.provenance import machine
from ..records.schema import Record

SAMPLES_TO_TRY = 64
FORWARD_SHARE = 1 / 3
"""Of a training step's time, what predicting a sample takes."""


def seconds_for(job: Job, earlier: Sequence[Record]) -> float | None:
    """From a like run on like hardware, else from two timed steps of each network, else from any like run.

    Raises the `InputError` with which the job would fail.
    """
    arena, spec = job.arena, job.arena.dataset.spec
    fold, budget = arena.split.folds[0], arena.board.budget.samples
    some = arena.dataset.samples(fold.train[np.linspace(0, len(fold.train) - 1, SAMPLES_TO_TRY).astype(int)])
    stages = [Stage.build(part, spec) for part in job.choice.parts]
    for stage in stages:
        stage.accept(some)

    def scaled(record: Record) -> float:
        sizes = [own.budget.samples * own.split.folds for own in (arena.board, record.board)]
        growth = sizes[0] * math.prod(spec.shape) / max(1, sizes[1] * math.prod(record.dataset.spec.shape))
        return sum(record.provenance.seconds.values()) * growth

    like = [record for record in earlier if (record.task, record.model.name) == (arena.task.name, job.choice.name)]
    like = [record for record in like if not record.model.search and not record.model.elsewhere]
    if here := [r for r in like if r.board.id == arena.board.id and machine().items() <= r.provenance.hardware.items()]:
        return scaled(here[-1])
    if not hasattr(stages[-1].adapter, "rate"):
        return scaled(like[-1]) if like else None
    run = RunContext(job.seed, budget, spec, arena.task.metric, Path(), job.device)
    predicted = len(fold.val) * (1 + budget / len(fold.train)) + len(fold.test)
    passes = len(arena.split.folds) * (budget + FORWARD_SHARE * predicted)
    return float(sum(passes / stage.adapter.rate(some, run) for stage in stages if hasattr(stage.adapter, "rate")))
