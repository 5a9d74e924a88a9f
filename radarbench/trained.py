"""`load` and `predict`: a finished run's model, on new samples, without its training data."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import registry, trust
from .choice import Choice, ModelName, Part, adapter_in, choose, configured
from .contract import Array, Boxes, Inputs
from .data.dataset import frozen
from .data.files import files_under
from .data.images import SUFFIXES, as_image, letterbox, read_image
from .errors import InputError
from .pipeline import Pipeline
from .records.schema import MODEL, Record
from .records.store import RunName, Store
from .scoring.predictions import finish_boxes, finish_probabilities

if TYPE_CHECKING:
    import pandas as pd

FILES_AT_ONCE = 256
LUMA = (0.299, 0.587, 0.114)
BOX_COLUMNS = ("file", "class", "score", "x1", "y1", "x2", "y2")


@dataclass(frozen=True)
class Trained:
    """A run's model, or under cross-validation one for each fold, with any steps in front."""

    record: Record
    pipelines: list[Pipeline]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.record.dataset.spec.classes

    def predict(self, x: Array | Sequence[Array], aux: Mapping[str, Array] | None = None) -> Any:
        """Predictions for the samples along the first axis of `x`.

        A detector takes (H, W) or (C, H, W) images of any size, and gives a `Boxes` for each in its own
        pixels, down to the lowest scores; `record.threshold` is where validation's F1 was best.
        A classifier gives (samples, classes) probabilities, averaged over the folds' models.
        """
        names = np.array([f"sample {number}" for number in range(len(x))])
        if self.record.board.kind == "detection":
            if isinstance(x, np.ndarray) and x.ndim == 3 and len(x) == self.record.dataset.spec.shape[0] > 1:
                raise InputError(f"Is an array of shape {x.shape} one image or several? Give a list of images.")
            return self.detect([as_image(np.asarray(i), name) for i, name in zip(x, names, strict=True)], names, aux)
        spec, samples = self.record.dataset.spec, frozen(np.asarray(x))
        if samples.shape[1:] != spec.shape or not np.isfinite(samples).all():
            raise InputError(
                f"The model takes finite samples of shape {spec.shape}, and these are {samples.shape[1:]}."
            )
        inputs = Inputs(samples, aux or {})
        return np.mean([finish_probabilities(p.predict(inputs), names, spec) for p in self.pipelines], 0)

    def detect(self, images: Sequence[Array], names: Array, aux: Mapping[str, Array] | None = None) -> list[Boxes]:
        if not len(images):
            return []
        spec = self.record.dataset.spec
        x = np.stack(
            [letterbox(self._like_training(*pair), spec.shape[-1]) for pair in zip(images, names, strict=True)]
        )
        sizes = np.array([image.shape[:0:-1] for image in images])
        return finish_boxes(self.pipelines[0].predict(Inputs(frozen(x), aux or {})), names, sizes, spec)

    def _like_training(self, image: Array, name: str) -> Array:
        spec = self.record.dataset.spec
        if image.dtype != spec.dtype:
            scale = (
                " (0 is {:g} {unit} and 255 is {:g} {unit})".format(*spec.value_range, unit=spec.units)
                if spec.value_range
                else ""
            )
            raise InputError(
                f"{name} holds {image.dtype} values, but the model was trained on {spec.dtype}{scale}. "
                "Convert it to the scale of the training data."
            )
        if len(image) == 3 and spec.shape[0] == 1:
            grey = np.tensordot(LUMA, image, 1)[None]
            return np.asarray(grey.round() if image.dtype == np.uint8 else grey, image.dtype)
        if len(image) not in (1, spec.shape[0]):
            raise InputError(f"{name} has {len(image)} channels, but the model was trained on {spec.shape[0]}.")
        return np.broadcast_to(image, (spec.shape[0], *image.shape[1:]))


def load(
    run: RunName, *, model: ModelName | None = None, device: str = "auto", runs: str | Path | None = None
) -> Trained:
    """The trained model of `run`. `model` names its adapter's file, if that has moved or is on another machine."""
    store = Store(runs)
    record = store.find(run)
    assert record.path
    if not record.model.saved or not (record.path / MODEL).is_dir():
        why = next((note for note in record.training.notes if "is not saved" in note), "")
        raise InputError(f"{record.path} holds no trained model. {why}".strip())
    choice = _choice_of(record, choose(model, store) if model else None)
    if choice.code[:32] != record.model.code:
        warnings.warn(f"The code of '{record.model.name}' has changed since this run was trained.", stacklevel=2)
    pipelines = [Pipeline.load(choice, record.path / MODEL / f"fold{n}") for n in range(record.board.split.folds)]
    for stage in (stage for pipeline in pipelines for stage in pipeline.stages):
        if hasattr(stage.adapter, "move_to"):
            stage.adapter.move_to(device)
    return Trained(record, pipelines)


def predict(
    run: RunName | Trained, files: str | Path | Sequence[str | Path], threshold: float | None = None
) -> "pd.DataFrame":
    """A table of what `run` finds in these files and folders. Use `load` for a run in another folder of runs."""
    import pandas as pd

    paths = find_samples([files] if isinstance(files, str | Path) else files)
    trained = run if isinstance(run, Trained) else load(run)
    rows = detections(trained, paths, threshold)
    return pd.DataFrame(rows, columns=list(BOX_COLUMNS))


def find_samples(places: Sequence[str | Path]) -> list[Path]:
    paths = []
    for place in map(Path, places):
        if not place.exists():
            raise InputError(f"{place}: no such file or folder.")
        if not (found := files_under(place, SUFFIXES) if place.is_dir() else [place]):
            raise InputError(f"{place} holds no samples ({', '.join(SUFFIXES)}).")
        paths += found
    return paths


def detections(trained: Trained, paths: Sequence[Path], threshold: float | None) -> list[tuple[Any, ...]]:
    """A row of `BOX_COLUMNS` for each detection, by file and then by falling score."""
    if trained.record.board.kind != "detection":
        raise InputError("Files can be given to detectors only. For a classifier, use load(run).predict(x).")
    least = trained.record.threshold or 0 if threshold is None else threshold
    if not 0 <= least <= 1:
        raise InputError(f"--threshold {threshold}: give a score from 0 to 1.")
    rows = []
    for first in range(0, len(paths), FILES_AT_ONCE):
        names = np.array([str(path) for path in paths[first : first + FILES_AT_ONCE]])
        for name, boxes in zip(
            names.tolist(), trained.detect([read_image(Path(n)) for n in names], names), strict=True
        ):
            kept = boxes[np.argsort(-boxes.scores, kind="stable")[: (boxes.scores >= least).sum()]]
            each = zip(kept.labels.tolist(), kept.scores.tolist(), kept.xyxy.tolist(), strict=True)
            rows += [(name, trained.classes[label], score, *xyxy) for label, score, xyxy in each]
    return rows


def _choice_of(record: Record, given: Choice | None) -> Choice:
    """The record's steps and model with their settings. Their code is what is installed, or what the user gave."""
    info = record.model
    if given and given.name != info.name:
        raise InputError(f"This run is of '{info.name}', not of '{given.name}'.")
    own_name = info.name.removeprefix("".join(f"{step.name}+" for step in info.steps))
    wanted = [(registry.steps, s.name, s.params) for s in info.steps] + [(registry.models, own_name, info.params)]
    parts = []
    for number, (shelf, name, params) in enumerate(wanted):
        file = trust.file_of(info.name, info.code, number)
        try:
            adapter = (
                given.parts[number].adapter
                if given
                else adapter_in(file, shelf.sort, name)
                if file
                else shelf.get(name)
            )
        except InputError as error:
            raise InputError(f"{error} If '{name}' came from a file, give that with --model.") from error
        parts.append(Part(adapter, configured(adapter, params)))
    return Choice(tuple(parts))
