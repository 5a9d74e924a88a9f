"""`check`: the adapter contract as named checks, the same for built-in models and anyone else's."""

import math
import pickle
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .. import registry
from ..arena import pick
from ..choice import Choice, ModelName, choose
from ..contract import Array, Inputs, RunContext, Samples
from ..definitions import Task
from ..errors import InputError, RunError
from ..pipeline import Pipeline, Stage
from ..records.store import Store
from ..scoring.choosing import scorer_for
from ..scoring.predictions import encode, finish_boxes, finish_probabilities
from .easy import easy_set, easy_spec

TRAIN, VAL, TEST = np.arange(320), np.arange(320, 352), np.arange(352, 384)
TO_LEARN, BRIEFLY = 1280, 64
"""Training samples."""

GOALS = {"detection": ("map50", 0.3), "classification": ("balanced_accuracy", 0.8)}
BEHIND_A_STEP = {"detection": "yolov5-n", "classification": "logistic"}


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    detail: str


class Trial:
    """One model on one easy set. It is handed copies, which are compared with the originals afterwards."""

    def __init__(self, choice: Choice, task: Task, folder: Path):
        self.choice, self.kind, self.folder, self.dataset = choice, task.kind, folder, easy_set(task)
        self.changed: list[str] = []

    def fit(self, samples: int) -> Pipeline:
        pipeline, workdir = Pipeline(self.choice), Path(tempfile.mkdtemp(dir=self.folder))
        run = RunContext(0, samples, self.dataset.spec, GOALS[self.kind][0], workdir)
        splits = (self.dataset.samples(rows) for rows in (TRAIN[:samples], VAL))
        self._watched("fit()", lambda train, val: pipeline.fit(train, val, run, "", workdir), *splits)
        return pipeline

    def predict(self, pipeline: Pipeline, rows: Array = TEST) -> Any:
        found, names = self._watched("predict()", pipeline.predict, self.dataset.inputs(rows)), self.dataset.ids[rows]
        if self.kind == "detection":
            return finish_boxes(found, names, self.dataset.image_sizes(rows), self.dataset.spec)
        return finish_probabilities(found, names, self.dataset.spec)

    @cached_property
    def fitted(self) -> Pipeline:
        return self.fit(TO_LEARN)

    @cached_property
    def found(self) -> Any:
        return self.predict(self.fitted)

    def _watched(self, method: str, call: Callable[..., Any], *given: Inputs | Samples) -> Any:
        copies = [replace(own, x=own.x.copy()) for own in given]
        before = [{name: pickle.dumps(value) for name, value in vars(own).items()} for own in copies]
        result = call(*copies)
        for own, was in zip(copies, before, strict=True):
            self.changed += [
                f"{method} changed {name}" for name, value in vars(own).items() if pickle.dumps(value) != was[name]
            ]
        return result


def shapes_and_ranges(trial: Trial) -> str:
    return f"{len(trial.found)} valid predictions"


def learns_an_easy_set(trial: Trial) -> str:
    if trial.choice.parts[-1].adapter.control:
        return "not expected of a control"
    metric, goal = GOALS[trial.kind]
    score = scorer_for(metric, trial.dataset.spec, trial.dataset.truth(TEST), trial.found, {}).plain()[metric]
    _require(score >= goal, f"{metric} is {score:.2f} after {TO_LEARN:,} samples, and {goal} is easily reached.")
    return f"{metric} {score:.2f}"


def same_seed_repeats(trial: Trial) -> str:
    first, second = (encode(trial.predict(trial.fit(BRIEFLY)), TEST, TEST) for _ in range(2))
    _require(first == second, "Two fits with one seed predict differently. Draw all randomness from run.seed.")
    return ""


def independent_of_batch_and_order(trial: Trial) -> str:
    for how, rows in (
        ("in reverse order", np.arange(len(TEST))[::-1]),
        ("alone", [3]),
        ("in a smaller batch", [0, 2, 4]),
    ):
        again = trial.predict(trial.fitted, TEST[rows])
        _require(_alike(again, pick(trial.found, np.array(rows))), f"A sample is predicted differently {how}.")
    return ""


def leaves_inputs_unchanged(trial: Trial) -> str:
    _require(not trial.changed, f"{', '.join(dict.fromkeys(trial.changed))}. Work on a copy.")
    return ""


def saves_and_reloads(trial: Trial) -> str:
    problems = trial.fitted.save(trial.folder / "saved")
    _require(not problems, " ".join(problems))
    again = trial.predict(Pipeline.load(trial.choice, trial.folder / "saved"))
    _require(_alike(again, trial.found), "The reloaded model predicts differently. Does save() keep all of its state?")
    return ""


def reports_its_cost(trial: Trial) -> str:
    torch = sys.modules.get("torch")
    for stage in (stage for stage in trial.fitted.stages if torch and not hasattr(stage.adapter, "cost")):
        networks = [name for name, own in vars(stage.adapter).items() if torch and isinstance(own, torch.nn.Module)]
        _require(
            not networks, "It holds a network but has no cost(spec). Return radarbench.count_cost(network, spec.shape)."
        )
    cost = trial.fitted.cost()
    _require(min(cost.params or 0, cost.macs or 0) >= 0, "Its cost is negative.")
    return (
        "no network, so nothing to count"
        if cost.macs is None
        else f"{cost.params or 0:,} parameters, {cost.bflops:.3g} BFLOPs"
    )


CHECKS = (
    shapes_and_ranges,
    learns_an_easy_set,
    same_seed_repeats,
    independent_of_batch_and_order,
    leaves_inputs_unchanged,
    saves_and_reloads,
    reports_its_cost,
)


def check(model: ModelName, task: str | None = None) -> list[Outcome]:
    """On samples shaped like those of `task`; by default, of the task with the smallest that the model takes."""
    choice, outcomes = _chosen(model, task), list[Outcome]()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(choice, _task_for(choice, task), Path(folder))
        for one in CHECKS:
            name = one.__name__.replace("_", " ")
            if outcomes and not outcomes[0].passed:
                outcomes.append(Outcome(name, False, "not run"))
                continue
            try:
                outcomes.append(Outcome(name, True, one(trial)))
            except (RunError, InputError) as error:
                outcomes.append(Outcome(name, False, str(error)))
            except Exception:
                outcomes.append(Outcome(name, False, traceback.format_exc()))
    return outcomes


def _chosen(model: ModelName, task: str | None) -> Choice:
    """A step by itself is checked in front of a simple model."""
    try:
        return choose(model, Store())
    except InputError as error:
        try:
            step = choose(f"{model}+chance", Store()).parts[0].adapter
        except InputError:
            raise error from None
    kind = step.kind or (registry.tasks.get(task).kind if task else "classification")
    return choose(f"{model}+{BEHIND_A_STEP[kind]}", Store())


def _task_for(choice: Choice, name: str | None) -> Task:
    tasks = [task for task in registry.tasks.all() if task.kind == choice.parts[-1].adapter.kind]
    problems = []
    for task in [registry.tasks.get(name)] if name else sorted(tasks, key=lambda task: math.prod(task.spec.shape)):
        try:
            choice.check_suits(task)
            for part in choice.parts:
                Stage.build(part, easy_spec(task))
        except InputError as error:
            problems.append(error)
        else:
            return task
    raise problems[0]


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise RunError(otherwise)


def _alike(first: Any, second: Any) -> bool:
    """Up to rounding, which the size of a batch may change. Of boxes, the best of each image."""
    if not isinstance(first, list):
        return bool(np.allclose(first, second, atol=1e-4))
    for a, b in zip(first, second, strict=True):
        if len(a) and len(b):
            best = a.scores.argmax()
            twin = (
                (abs(b.xyxy - a.xyxy[best]).max(1) < 0.1)
                & (abs(b.scores - a.scores[best]) < 1e-3)
                & (b.labels == a.labels[best])
            )
            if not twin.any() or abs(b.scores.max() - a.scores[best]) > 1e-3:
                return False
        elif max(a.scores.max(initial=0), b.scores.max(initial=0)) > 0.01:
            return False
    return True
