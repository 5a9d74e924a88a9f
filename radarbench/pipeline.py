"""A model behind its steps, handled as one: built, fitted, saved, loaded, priced and asked to predict."""

import json
import random
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from .choice import PUBLISHED_WEIGHTS, Choice, Part
from .contract import Array, Inputs, RunContext, Samples
from .data import cache
from .data.dataset import frozen
from .errors import InputError, RunError
from .hashing import digest
from .records.schema import Cost
from .saving import load_adapter, save_adapter
from .settings import declared, parameters
from .spec import Spec
from .wrappers import wrap

SPEC = "spec.json"
SPEC_AS_JSON = TypeAdapter(Spec)
FILES = "files"


@dataclass
class Stage:
    """A built step or model, with the spec of what it is given."""

    part: Part
    spec: Spec
    adapter: Any

    @classmethod
    def build(cls, part: Part, spec: Spec) -> "Stage":
        name, target = part.adapter.name, part.adapter.target
        own = {key: part.files.get(key, value) for key, value in part.settings.items() if key in parameters(target)}
        known = {"spec": spec, "pretrained": part.start in PUBLISHED_WEIGHTS}
        adapter = target(**own, **{key: known[key] for key in declared(target) if key in known})
        if not isinstance(target, type) and part.adapter.role == "model":
            training = {key: value for key, value in part.settings.items() if key not in own}
            adapter = wrap(
                name, adapter, part.adapter.kind, spec, training, part.start if "weights" in training else None
            )
        for method in ("fit", "predict" if part.adapter.role == "model" else "transform"):
            if not callable(getattr(adapter, method, None)):
                raise InputError(f"The {part.adapter.role} '{name}' has no method {method}().")
        return cls(part, spec, adapter)

    @classmethod
    def load(cls, part: Part, folder: Path) -> "Stage":
        kept = {key: file for key in part.settings for file in (folder / FILES).glob(f"{key}/*")}
        stage = cls.build(replace(part, files=kept), SPEC_AS_JSON.validate_json((folder / SPEC).read_bytes()))
        load_adapter(stage.adapter, folder)
        return stage

    def accept(self, train: Samples) -> None:
        """Let the adapter refuse data that it cannot learn from."""
        if hasattr(self.adapter, "accept"):
            self.adapter.accept(train)

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        self.accept(train)
        self.adapter.fit(train, val, run)

    def save(self, folder: Path) -> str | None:
        """If it cannot be saved, give the reason."""
        problem = save_adapter(self.adapter, folder)
        for key, file in self.part.files.items():
            (folder / FILES / key).mkdir(parents=True)
            shutil.copy(file, folder / FILES / key)
        (folder / SPEC).write_bytes(SPEC_AS_JSON.dump_json(self.spec))
        return problem and f"'{self.part.adapter.name}' is not saved, because {problem}."

    def transform(self, inputs: Inputs) -> Array:
        """A step's output. The step sees no answers, even when it is given `Samples`."""
        name = self.part.adapter.name
        x = np.asarray(self.adapter.transform(Inputs(inputs.x, inputs.aux)))
        if x.shape[:1] != inputs.x.shape[:1]:
            raise RunError(f"The step '{name}' turned {len(inputs.x)} samples into an array of shape {x.shape}.")
        return frozen(x)


class Pipeline:
    """The steps and the model of a `Choice`."""

    def __init__(self, choice: Choice):
        self.choice = choice
        self.stages: list[Stage] = []

    def fit(self, train: Samples, val: Samples, run: RunContext, data_key: str, step_cache: Path) -> None:
        """Fit each part in turn. A step is fitted once for each `data_key`, whichever model follows it."""
        *steps, model = self.choice.parts
        for part in steps:
            data_key = digest(data_key, part.identity, part.code)
            step = _fitted_step(part, train, val, run, step_cache / data_key[:32])
            self.stages.append(step)
            train, val = (replace(samples, x=step.transform(samples)) for samples in (train, val))
            if model.adapter.kind == "detection" and train.x.shape[2:] != run.spec.shape[1:]:
                raise RunError(f"The step '{part.adapter.name}' changed the image size, so the boxes no longer fit.")
            run.spec = _after_step(run.spec, train.x)
        self.stages.append(_built_from_seed(model, run))
        self.stages[-1].fit(train, val, run)

    def predict(self, inputs: Inputs, observe: Callable[[int, Array], None] = lambda steps, x: None) -> Any:
        """`observe` is shown the samples after each number of steps, from none on."""
        observe(0, inputs.x)
        for number, step in enumerate(self.stages[:-1], 1):
            inputs = Inputs(step.transform(inputs), inputs.aux)
            observe(number, inputs.x)
        return self.stages[-1].adapter.predict(inputs)

    def latency_ms(self, one: Inputs) -> float | None:
        """The median time to predict one sample, over as many tries as fit in half a second."""
        seconds: list[float] = []
        with suppress(Exception):  # an adapter that stumbles over a lone sample still gets its record
            while len(seconds) < 3 or (len(seconds) < 15 and sum(seconds) < 0.5):
                began = time.perf_counter()
                self.predict(one)
                seconds.append(time.perf_counter() - began)
        return round(1000 * float(np.median(seconds)), 3) if seconds else None

    def save(self, folder: Path) -> list[str]:
        """Save every part, and give the reason for each one that could not be."""
        return [problem for n, stage in enumerate(self.stages) if (problem := stage.save(folder / f"part{n}"))]

    @classmethod
    def load(cls, choice: Choice, folder: Path) -> "Pipeline":
        pipeline = cls(choice)
        pipeline.stages = [Stage.load(part, folder / f"part{n}") for n, part in enumerate(choice.parts)]
        return pipeline

    def cost(self) -> Cost:
        """The sum over the parts. A part without a `cost` hook is listed as uncounted."""
        costs: list[Cost] = [
            stage.adapter.cost(stage.spec) if hasattr(stage.adapter, "cost") else Cost(uncounted=[part.adapter.name])
            for part, stage in zip(self.choice.parts, self.stages, strict=True)
        ]
        return Cost(
            params=None if costs[-1].params is None else sum(cost.params or 0 for cost in costs),
            macs=None if costs[-1].macs is None else sum(cost.macs or 0 for cost in costs),
            input_shape=list(self.stages[0].spec.shape),
            uncounted=sorted({name for cost in costs for name in cost.uncounted}),
        )


def _built_from_seed(part: Part, run: RunContext) -> Stage:
    """Build a part with the global generators seeded, which is where a network's first weights come from."""
    random.seed(run.seed)
    np.random.seed(run.seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(run.seed)
    stage = Stage.build(part, run.spec)
    # Loading torch for every model would cost seconds. If this one has just loaded it, build it once more.
    return _built_from_seed(part, run) if not torch and "torch" in sys.modules else stage


def _fitted_step(part: Part, train: Samples, val: Samples, run: RunContext, entry: Path) -> Stage:
    fitted: list[Stage] = []

    def fit(folder: Path) -> None:
        own = replace(run, workdir=run.workdir / entry.name, curve=[], notes=[])
        own.workdir.mkdir(exist_ok=True)
        fitted.append(_built_from_seed(part, run))
        fitted[0].fit(train, val, own)
        outcome = {"saved": fitted[0].save(folder / "step") is None, "notes": own.notes}
        (folder / "outcome.json").write_text(json.dumps(outcome), "utf-8")

    outcome = json.loads((cache.filled(entry, fit) / "outcome.json").read_text("utf-8"))
    if not outcome["saved"] and not fitted:
        with cache.scratch(entry) as folder:
            fit(folder)
    run.notes += outcome["notes"]
    return fitted[0] if fitted else Stage.load(part, entry / "step")


def _after_step(spec: Spec, x: Array) -> Spec:
    """The spec of a step's output. Of another shape, its axes and their symmetries are unknown."""
    if x.dtype != spec.dtype:
        spec = replace(spec, dtype="uint8" if x.dtype == np.uint8 else "float32", units="", value_range=None)
    same_grid = x.ndim == len(spec.shape) + 1 and x.shape[2:] == spec.shape[1:] and x.ndim == 4
    if x.shape[1:] == spec.shape or same_grid:
        return replace(spec, shape=x.shape[1:])
    return replace(spec, shape=x.shape[1:], axes=(), flips=())
