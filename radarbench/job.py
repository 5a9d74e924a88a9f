"""One model and one seed in an arena: fit, predict, score, record."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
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
from .recording import recorded
from .records.provenance import provenance
from .records.schema import MODEL, SOURCE, Cost, ModelInfo, Record, StepInfo, Training
from .records.store import Store
from .scoring.metrics import sign
from .scoring.predictions import finish_boxes, finish_probabilities
from .scoring.quality import Quality


@dataclass(frozen=True)
class Fit:
    """A fitted model that has not seen the test split. `tuned` are the settings that a search gave it."""

    pipeline: Pipeline
    run: RunContext
    val: Answers
    tuned: Mapping[str, Any]


@dataclass(frozen=True)
class FoldOutcome:
    run: RunContext
    val: Answers
    test: Answers
    cost: Cost
    latency_ms: float | None
    saved: bool
    quality: Quality
    tuned: Mapping[str, Any]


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

    def obtain(self, force: bool = False) -> Record:
        """The record: found, or else made."""
        name = f"{self.choice.label}, seed {self.seed}"
        if not force and (record := self.finished()):
            self.reporter.say(f"{name}: already run; --force trains it again.")
            return record
        self.reporter.say(f"{name}:")
        with self.store.workspace(self.key) as workspace:
            # Another process may have held the workspace, and finished this very run in it.
            return (None if force else self.finished()) or self._execute(workspace)

    def _execute(self, workspace: Path) -> Record:
        arena, draft = self.arena, workspace / "record"
        shutil.rmtree(draft, ignore_errors=True)
        self.seconds["fit"] += _seconds_kept(workspace)
        folds = [self._fold(number, workspace, draft / MODEL) for number in range(len(arena.split.folds))]
        with self._stage("score", "Scoring"):
            validation = arena.scorer(self._pooled([fold.val for fold in folds]))
            test = self._pooled([fold.test for fold in folds])
            report = arena.score(test, validation.threshold)
        for name, text in (pair for part in self.choice.parts for pair in part.sources.items()):
            (draft / SOURCE / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / SOURCE / name).write_bytes(text.encode())
        record = recorded(
            arena,
            test,
            report,
            draft,
            key=self.key,
            seed=self.seed,
            model=self._model_info(folds),
            validation={name: None if np.isnan(value) else value for name, value in validation.plain().items()},
            cost=folds[0].cost,
            training=_training([fold.run for fold in folds], self.choice.search.trials if self.choice.search else 0),
            provenance=provenance(self.seconds, folds[0].latency_ms),
        )
        return self.store.add(record, draft)

    def _fold(self, number: int, workspace: Path, models: Path) -> FoldOutcome:
        arena, search = self.arena, self.choice.search
        attempt, fold = partial(self._fit, number, workspace), arena.split.folds[number]
        fit = search.best(attempt, self._merit, self.seed) if search else attempt({})
        with self._stage("predict", "Predicting"):
            quality = Quality(arena.dataset, len(self.choice.parts) - 1)
            on_test = self._answer(fit.pipeline, fold.test, number, quality)
        with self._stage("save", "Saving and pricing the model") as fit.run.watcher:
            unsaved = fit.pipeline.save(models / f"fold{number}")
            for reason in unsaved:
                fit.run.note(reason)
            trust.remember(self.choice)
            cost = Cost() if number else fit.pipeline.cost()
            # Last, since how often it predicts depends on the clock, and must change nothing that is kept.
            latency = None if number else fit.pipeline.latency_ms(arena.dataset.inputs(fold.val[:1]))
        return FoldOutcome(fit.run, fit.val, on_test, cost, latency, not unsaved, quality, fit.tuned)

    def _fit(self, number: int, workspace: Path, values: Mapping[str, Any]) -> Fit:
        arena, pipeline = self.arena, Pipeline(self.choice.with_settings(values) if values else self.choice)
        fold, folds, spec = arena.split.folds[number], len(arena.split.folds), arena.dataset.spec
        budget, workdir = arena.budget.for_split(len(fold.train)), workspace / digest(number, values)[:12]
        workdir.mkdir(exist_ok=True)
        with self._stage("fit", f"Fold {number + 1} of {folds}" if folds > 1 else "Training", budget) as watcher:
            run = RunContext(self.seed, budget, spec, arena.task.metric, workdir, self.device, watcher)
            train, val = arena.dataset.samples(fold.train), arena.dataset.samples(fold.val)
            pipeline.fit(train, val, run, digest(arena.key, self.seed, number), self.store.steps)
            del train, val
        with self._stage("predict", "Predicting"):
            tuned = {key: pipeline.choice.parts[-1].settings[key] for key in values}
            return Fit(pipeline, run, self._answer(pipeline, fold.val, number), tuned)

    def _merit(self, fit: Fit) -> float:
        """On the fold's own validation split; higher is better."""
        metric = self.arena.task.metric
        score = self.arena.scorer(self._pooled([fit.val])).plain()[metric]
        self.reporter.say(f"  {fit.pipeline.choice.label}: validation {metric} {score:.4f}")
        return sign(metric) * score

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
            search=dict(self.choice.search.space) if self.choice.search else {},
            grid=bool(self.choice.search and self.choice.search.grid),
            tuned=[dict(fold.tuned) for fold in folds if fold.tuned],
            cite=[work for part in self.choice.parts for work in part.adapter.cite],
        )

    @contextmanager
    def _stage(self, name: str, title: str, total: int | None = None) -> Iterator[Watcher]:
        began = time.monotonic()
        with self.reporter.stage(title, total) as watcher:
            yield watcher
        self.seconds[name] += time.monotonic() - began


def _seconds_kept(workspace: Path) -> float:
    """How long killed attempts took to write what is in `workspace`. Call it once, as each attempt starts."""
    clock, seconds = workspace / "clock", 0.0
    if clock.exists():  # it holds the total before the last attempt, and was written when that began
        written = max(file.stat().st_mtime for file in workspace.rglob("*") if file.is_file())
        seconds = float(clock.read_text("utf-8") or 0) + written - clock.stat().st_mtime
    clock.write_text(str(seconds), "utf-8")
    return seconds


def _training(runs: list[RunContext], trials: int) -> Training:
    seen = [run.samples_seen for run in runs if run.samples_seen is not None]
    return Training(
        samples_seen=sum(seen) // len(seen) if seen else None,
        tuning_trials=trials,
        curves=[run.curve for run in runs],
        notes=list(dict.fromkeys(note for run in runs for note in run.notes)),
    )
