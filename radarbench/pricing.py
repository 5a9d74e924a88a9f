"""`cost`: what a model costs, without training it."""

from dataclasses import replace

from . import registry
from .choice import ModelName, choose
from .data.loading import check_size
from .errors import InputError
from .pipeline import Pipeline, Stage
from .records.schema import Cost
from .records.store import Store
from .spec import IMAGE_AXES, MOST_CLASSES, Spec

PUBLISHED_INPUT = Spec((3, 640, 640), tuple(map(str, range(80))), IMAGE_AXES, "uint8")
"""What detector papers state their costs for."""


def cost(model: ModelName, task: str | None = None, classes: int | None = None, size: int | None = None) -> Cost:
    """The cost on one of `task`'s samples; for a detector without a task, on 80 classes at 3x640x640."""
    choice = choose(model, Store())
    definition = registry.tasks.get(task) if task else None
    check_size(definition, size)
    if definition:
        choice.check_suits(definition)
    elif choice.parts[-1].adapter.kind != "detection":
        raise InputError(f"The cost of '{choice.name}' depends on its input. Give --task.")
    spec = definition.spec if definition else PUBLISHED_INPUT
    if classes is not None:
        if not 1 <= classes <= MOST_CLASSES:
            raise InputError(f"--classes {classes}: give 1 to {MOST_CLASSES}.")
        spec = replace(spec, classes=tuple(map(str, range(classes))))
    if size is not None:
        spec = replace(spec, shape=(spec.shape[0], size, size))
    pipeline = Pipeline(choice)
    pipeline.stages = [Stage.build(part, spec) for part in choice.parts]
    return pipeline.cost()
