"""`load`: a finished run's model, on new samples, without its training data."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import registry, trust
from .choice import PUBLISHED_WEIGHTS, Choice, ModelName, Part, adapter_in, choose, configured, part_of
from .contract import Array, Boxes, Inputs
from .data.dataset import frozen
from .data.images import as_image, letterbox
from .errors import InputError
from .pipeline import Pipeline
from .records.schema import MODEL, Record
from .records.store import RunName, Store
from .scoring.predictions import finish_boxes, finish_probabilities

LUMA = (0.299, 0.587, 0.114)


class Aux(dict[str, Array]):
    """The `aux` arrays that came with new samples. Only a model that asks for a missing one is stopped."""

    def __missing__(self, name: str) -> Array:
        raise InputError(f"The model needs each sample's '{name}', and these samples come without it.")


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
            raise InputError(f"The model takes finite samples of shape {spec.shape}, not {samples.shape[1:]}.")
        if spec.dtype == "uint8" and not np.array_equal(samples, samples.round().clip(0, 255)):
            raise InputError("The model was trained on whole numbers from 0 to 255. Convert these to that scale.")
        inputs = Inputs(frozen(samples.astype(spec.dtype, copy=False)), Aux(aux or {}))
        return np.mean([finish_probabilities(p.predict(inputs), names, spec) for p in self.pipelines], 0)

    def detect(self, images: Sequence[Array], names: Array, aux: Mapping[str, Array] | None = None) -> list[Boxes]:
        if not len(images):
            return []
        spec = self.record.dataset.spec
        x = np.stack(
            [letterbox(self._like_training(*pair), spec.shape[-1]) for pair in zip(images, names, strict=True)]
        )
        sizes = np.array([image.shape[:0:-1] for image in images])
        return finish_boxes(self.pipelines[0].predict(Inputs(frozen(x), Aux(aux or {}))), names, sizes, spec)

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
    if not record.model.saved or not (record.folder / MODEL).is_dir():
        why = next((note for note in record.training.notes if "is not saved" in note), "")
        raise InputError(f"{record.path} holds no trained model. {why}".strip())
    choice = choice_of(record, choose(model, store) if model else None)
    if choice.code[:32] != record.model.code:
        warnings.warn(f"The code of '{record.model.name}' has changed since this run was trained.", stacklevel=2)
    pipelines = [
        Pipeline.load(choice.with_settings(tuned) if tuned else choice, record.folder / MODEL / f"fold{number}")
        for number, tuned in enumerate(record.model.tuned or [{}] * record.board.split.folds)
    ]
    for stage in (stage for pipeline in pipelines for stage in pipeline.stages):
        if hasattr(stage.adapter, "move_to"):
            stage.adapter.move_to(device)
    return Trained(record, pipelines)


def choice_of(record: Record, given: Choice | None, store: Store | None = None) -> Choice:
    """The record's steps and model with their settings. Their code is what is installed, or what the user gave.

    With a `store` they are to be trained again, and need the files that they started from.
    """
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
        published = weights if (weights := str(params.get("weights")).lower()) in PUBLISHED_WEIGHTS else None
        own = {**params, **(given.parts[number].changed if given and store else {})}
        parts.append(
            part_of(adapter, own, store) if store else Part(adapter, configured(adapter, own), start=published)
        )
    return Choice(tuple(parts))
