"""`export`: a trained torch model as ONNX, checked against onnxruntime."""

import contextlib
import io
import json
import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..choice import ModelName
from ..errors import InputError, RunError, extra
from ..pipeline import Pipeline
from ..records.store import RunName
from ..trained import load

TOLERANCE = 2e-3
"""Of the largest value of each output."""


@dataclass(frozen=True)
class Portable:
    """The shapes of the inputs and outputs, without their first axis, which is the batch."""

    file: str
    inputs: dict[str, list[int]]
    outputs: dict[str, list[int]]
    largest_difference: float


class Whole(nn.Module):
    """From float samples as stored, through any steps, to the mean of the folds' outputs."""

    def __init__(self, pipelines: Sequence[Pipeline]):
        super().__init__()
        self.pipelines = pipelines
        self.networks = nn.ModuleList(stage.adapter.deployed for own in pipelines for stage in own.stages)

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        folds = []
        for pipeline in self.pipelines:
            outputs = {"x": x}
            for stage in pipeline.stages:
                outputs = stage.adapter.outputs(*outputs.values())
            folds.append(outputs)
        self.names = list(folds[0])
        return tuple(torch.stack([fold[name] for fold in folds]).mean(0) for name in folds[0])


def export(
    run: RunName, onnx: str | Path, *, model: ModelName | None = None, runs: str | Path | None = None
) -> Portable:
    """A classifier gives probabilities. A detector gives every box and its scores, before suppression."""
    runtime, file = extra("onnxruntime", "onnx"), Path(onnx).expanduser()
    extra("onnxscript", "onnx")
    if file.suffix.lower() != ".onnx" or not file.parent.is_dir():
        raise InputError(f"--onnx {file}: name a .onnx file in a folder that exists.")
    trained = load(run, model=model, device="cpu", runs=runs)
    for stage in trained.pipelines[0].stages:
        if not hasattr(stage.adapter, "outputs") or getattr(stage.adapter, "wanted_aux", None):
            raise InputError(
                f"'{stage.part.adapter.name}' is not a torch network on the samples alone, so it has no ONNX form."
            )
    spec, whole = trained.record.dataset.spec, Whole(trained.pipelines).eval()
    x = torch.rand(3, *spec.shape, generator=torch.Generator().manual_seed(0)) * (255 if spec.dtype == "uint8" else 1)
    with torch.no_grad():
        expected, names = [own.numpy() for own in whole(x)], whole.names
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            program = torch.onnx.export(
                whole, (x[:2],), input_names=["x"], output_names=names, dynamic_shapes=({0: "batch"},), verbose=False
            )
    except torch.onnx.OnnxExporterError as error:
        raise RunError(
            f"torch cannot write '{trained.record.model.name}' as ONNX: {str(error.__cause__ or error)[:300]}"
        ) from error
    assert program
    program.model.metadata_props["classes"] = json.dumps(spec.classes)
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the user's paths in them
    data = program.model_proto.SerializeToString()
    found = runtime.InferenceSession(data, providers=["CPUExecutionProvider"]).run(None, {"x": x.numpy()})
    gap = max(float(np.abs(a - b).max() / max(1, np.abs(a).max())) for a, b in zip(expected, found, strict=True))
    if not gap <= TOLERANCE:
        raise RunError(f"onnxruntime differs from torch by {gap:.2g}, so nothing was written.")
    file.write_bytes(data)
    return Portable(
        str(file), {"x": list(spec.shape)}, {n: list(own.shape[1:]) for n, own in zip(names, found, strict=True)}, gap
    )
