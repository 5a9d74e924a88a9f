"""One model and one seed in an arena: fit, predict, score, record."""

import hashlib
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from . import trust
from .arena import Answers, Arena, pick
from .choice import Choice
from .contract import Array, RunContext, Watcher
from .hashing import digest
from .pipeline import Pipeline
from .progress import Reporter
from .records.provenance import provenance
from .records.schema import MODEL, Cost, ModelInfo, Record, StepInfo, Training
from .records.store import Store
from .scoring.predictions import encode, finish_boxes, finish_probabilities
from .scoring.quality import Quality


@dataclass(frozen=True)
class FoldOutcome:
    run: RunContext
    val: Answers
    test: Answers
    cost: Cost
    saved: bool
    quality: Quality


@dataclass(frozen=True)
class Job:
    arena: Arena
    choice: Choice
    seed: int
    device: str
    store: Store
    reporter: Reporter
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    @cached_property
    def key(self) -> str:
        return digest(self.arena.key, self.choice.identity, self.choice.code, self.seed)[:32]

    def finished(self) -> Record | None:
        """The user's newest record of this very run."""
        return next(reversed(self.store.records(self.key)), None)

    def execute(self, workspace: Path) -> Record:
        draft = workspace / "record"
        shutil.rmtree(draft, ignore_errors=True)
        folds = [self._fold(number, workspace, draft / MODEL) for number in range(len(self.arena.split.folds))]
        with self._stage("score", "Scoring"):
            validation = self.arena.scorer(self._pooled([fold.val for fold in folds]))
            test = self._pooled([fold.test for fold in folds])
            scores, resamples = self.arena.score(test, validation)
        predictions = encode(test.found, self.arena.dataset.ids[test.rows], test.folds)
        record = Record(
            schema=1,
            id=digest(self.key, hashlib.sha256(predictions).hexdigest())[:32],
            key=self.key,
            task=self.arena.task.name,
            seed=self.seed,
            model=self._model_info(folds),
            dataset=self.arena.dataset_info,
            board=self.arena.board,
            validation={name: None if np.isnan(value) else value for name, value in validation.plain().items()},
            cost=folds[0].cost,
            training=_training([fold.run for fold in folds]),
            provenance=provenance(self.seconds),
            **dict(scores),
        )
        return self.store.add(record, predictions, resamples, draft)

    def _fold(self, number: int, workspace: Path, models: Path) -> FoldOutcome:
        arena, pipeline = self.arena, Pipeline(self.choice)
        fold, folds, name = arena.split.folds[number], len(arena.split.folds), f"fold{number}"
        budget = arena.budget.for_split(len(fold.train))
        (workspace / name).mkdir(exist_ok=True)
        with self._stage("fit", f"Fold {number + 1} of {folds}" if folds > 1 else "Training", budget) as watcher:
            run = RunContext(
                self.seed,
                budget,
                arena.dataset.spec,
                arena.task.metric,
                workspace / name,
                self.device,
                watcher,
            )
            train, val = arena.dataset.samples(fold.train), arena.dataset.samples(fold.val)
            pipeline.fit(train, val, run, digest(arena.key, self.seed, number), self.store.steps)
            del train, val
        with self._stage("predict", "Predicting"):
            quality = Quality(arena.dataset, len(self.choice.parts) - 1)
            on_val, on_test = (
                self._answer(pipeline, fold.val, number),
                self._answer(pipeline, fold.test, number, quality),
            )
        with self._stage("save", "Saving and pricing the model") as run.watcher:
            unsaved = pipeline.save(models / name)
            for reason in unsaved:
                run.note(reason)
            trust.remember(self.choice)
            return FoldOutcome(run, on_val, on_test, pipeline.cost(), not unsaved, quality)

    def _answer(self, pipeline: Pipeline, rows: Array, fold: int, quality: Quality | None = None) -> Answers:
        dataset = self.arena.dataset
        rows = np.random.RandomState(0).permutation(rows)  # so that their order tells the model nothing
        found: Any = pipeline.predict(dataset.inputs(rows), *([partial(quality.observe, rows)] if quality else []))
        if self.arena.task.kind == "detection":
            found = finish_boxes(found, dataset.ids[rows], dataset.image_sizes(rows), dataset.spec)
        else:
            found = finish_probabilities(found, dataset.ids[rows], dataset.spec)
        return Answers(rows, np.full(len(rows), fold), found)

    def _pooled(self, parts: list[Answers]) -> Answers:
        rows, folds = np.concatenate([p.rows for p in parts]), np.concatenate([p.folds for p in parts])
        found = [one for part in parts for one in part.found]
        by_id = np.argsort(self.arena.dataset.ids[rows], kind="stable")
        return Answers(
            rows[by_id],
            folds[by_id],
            pick(found if self.arena.task.kind == "detection" else np.array(found), by_id),
        )

    def _model_info(self, folds: list[FoldOutcome]) -> ModelInfo:
        *steps, model = self.choice.parts
        quality = partial(folds[0].quality.of_step, self.arena.test_rows, self.arena.resamples)
        return ModelInfo(
            name=self.choice.name,
            label=self.choice.label,
            params=dict(model.settings),
            steps=[
                StepInfo(name=step.adapter.name, params=dict(step.settings), quality=quality(number))
                for number, step in enumerate(steps)
            ],
            identity=self.choice.identity[:32],
            code=self.choice.code[:32],
            pretrained=any(
                part.settings.get("weights") and isinstance(part.settings["weights"], str) for part in self.choice.parts
            ),
            saved=all(fold.saved for fold in folds),
        )

    @contextmanager
    def _stage(self, name: str, title: str, total: int | None = None) -> Iterator[Watcher]:
        began = time.monotonic()
        with self.reporter.stage(title, total) as watcher:
            yield watcher
        self.seconds[name] += time.monotonic() - began


def _training(runs: list[RunContext]) -> Training:
    seen = [run.samples_seen for run in runs if run.samples_seen is not None]
    return Training(
        samples_seen=sum(seen) // len(seen) if seen else None,
        curves=[run.curve for run in runs],
        notes=list(dict.fromkeys(note for run in runs for note in run.notes)),
    )
