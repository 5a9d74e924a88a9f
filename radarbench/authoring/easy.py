"""Small datasets that anything which learns at all can learn."""

from dataclasses import replace

import numpy as np

from ..contract import Boxes
from ..data.dataset import Dataset
from ..data.loading import load_data
from ..definitions import Task
from ..spec import Spec

SAMPLES = 384
SIDE = 64


def easy_spec(task: Task) -> Spec:
    """The task's own, with two classes, small images and no augmentation."""
    own = task.spec
    if task.kind == "detection":
        return Spec((own.shape[0], SIDE, SIDE), ("dim", "bright"), own.axes, "uint8")
    return replace(own, dtype="float32", flips=(), balance=())


def easy_set(task: Task) -> Dataset:
    random, spec = np.random.RandomState(0), easy_spec(task)
    labels = np.arange(SAMPLES) % len(spec.classes)
    if task.kind == "detection":
        clean, boxes = np.full((SAMPLES, *spec.shape), 20, np.uint8), []
        for image, label in zip(clean, labels, strict=True):
            (left, top), (width, height) = random.randint(2, SIDE - 16, 2), random.randint(9, 15, 2)
            image[:, top : top + height, left : left + width] = (130, 235)[label]
            boxes.append(Boxes([[left, top, left + width, top + height]], [label]))
        return Dataset(
            spec=spec, x=(clean + random.randint(-20, 20, clean.shape)).astype(np.uint8), y=boxes, clean=clean
        )
    # Each class has one tone more than the one before, along the pulses or else along the last axis.
    shape, axis = spec.shape_as_read, 0 if spec.is_complex else -1
    tones = np.exp(2j * np.pi * np.outer(np.linspace(0.06, 0.3, len(spec.classes)), np.arange(shape[axis]))).cumsum(0)
    laid = np.moveaxis(tones[labels].reshape(SAMPLES, -1, *[1] * (len(shape) - 1)), 1, 1 if spec.is_complex else -1)
    x = laid + 0.2 * (random.randn(SAMPLES, *shape) + 1j * random.randn(SAMPLES, *shape))
    aux = (
        {name: values[np.arange(SAMPLES) // 2] for name, values in load_data(task.name).aux.items()} if spec.aux else {}
    )
    return Dataset(spec=spec, x=x if spec.is_complex else x.real, y=labels, aux=aux)
