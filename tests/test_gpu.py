"""What a GPU needs of a training step, checked on any machine; and the CUDA path itself, where there is one."""

from importlib.util import find_spec

import numpy as np
import pytest
import torch
from conftest import write
from torch.utils._python_dispatch import TorchDispatchMode

import radarbench as rb
from radarbench.choice import choose
from radarbench.pipeline import Stage
from radarbench.records.store import Store
from radarbench.spec import IMAGE_AXES
from radarbench.training import loop, replay, stepping

on_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
DETECTORS = ["heatnet", "yolov7-tiny", "yolov5-n", "yolox-s", "ssd", "faster-rcnn-r101", "ef-dem-yolo"]
DETECTORS += ["yolo11n"] * bool(find_spec("ultralytics"))
REPLAYED = "Its steps were replayed as CUDA graphs."


class Reads(TorchDispatchMode):
    """Notes each operation whose outcome, or the shape of it, the host would have to wait for."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        if "index" in str(operation) and isinstance(arguments[1], list):
            self.found += [operation for index in arguments[1] if index is not None and index.dtype == torch.bool]
        elif {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(operation.tags):
            self.found.append(operation)
        return operation(*arguments, **keywords or {})


@pytest.mark.parametrize("model", DETECTORS)
def test_a_step_reads_no_value(model):
    spec = rb.Spec((4, 64, 64), ("a", "b"), IMAGE_AXES)
    x = np.random.RandomState(0).randint(256, size=(2, *spec.shape), dtype=np.uint8)
    samples = rb.Samples(x=x, y=[rb.Boxes([[5, 5, 30, 40]], [1]), rb.Boxes([], [])], groups=np.arange(2))
    adapter = Stage.build(choose(model, Store()).parts[0], spec).adapter
    lesson = adapter.lesson(samples, samples, "map50")
    batch = lesson.batch(np.arange(2))
    lesson.loss(*batch)
    with Reads() as reads:
        lesson.loss(*batch).backward()
    assert reads.found == [] and replay.replayable(adapter.network)


def test_only_code_that_is_known_or_vouched_for_is_replayed():
    class Own(torch.nn.Linear):
        pass

    network = torch.nn.Sequential(Own(2, 2))
    assert not replay.replayable(network)
    Own.replayable = True
    assert replay.replayable(network)
    network.register_forward_hook(lambda *_: None)
    assert not replay.replayable(network)


@on_cuda
@pytest.mark.parametrize("model", ["heatnet", "yolov7-tiny", "pix2pix+yolov5-n"])
def test_replayed_steps_end_exactly_as_plain_ones(monkeypatch, model):
    options = {"dataset": "simulated[recordings=12]", "epochs": 2, "device": "cuda", "quiet": True}
    (replayed,) = rb.run("heatmaps", model, **options)
    monkeypatch.setattr(loop, "replayable", lambda network: False)
    (plain,) = rb.run("heatmaps", model, runs="plain", **options)
    assert REPLAYED in replayed.training.notes and REPLAYED not in plain.training.notes
    assert (replayed.id, replayed.training.curves) == (plain.id, plain.training.curves)


@on_cuda
def test_fp16_learns_and_its_weights_predict_the_same_on_a_cpu(monkeypatch, boxes_folder):
    for module in ("radarbench.training.device", stepping.__name__):
        monkeypatch.setattr(f"{module}.half_precision", lambda device: torch.float16)
    (record,) = rb.run("heatmaps", "heatnet", data=boxes_folder, epochs=40, device="cuda", quiet=True)
    assert record.metrics["map50"].value > 0.8 and REPLAYED in record.training.notes
    x = rb.load_data("heatmaps", data=boxes_folder).samples(np.arange(4)).x
    on_cpu, on_gpu = (rb.load(record, device=device).predict(x) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(*([found.scores.max() for found in own] for own in (on_cpu, on_gpu)), atol=1e-4)


@on_cuda
@pytest.mark.parametrize("habit", ["float(x.sum())", "if len(x) > 4 and self.training: x.new_empty(2**40)"])
def test_a_step_that_waits_or_does_not_fit_still_trains(table, habit):
    source = f"""
        import radarbench as rb
        from torch import nn

        class Own(nn.Linear):
            replayable = True

            def forward(self, x):
                {habit}
                return super().forward(x)

        @rb.model("own", kind="classification", batch=16, lr=0.01)
        def own(spec):
            return Own(6, 2)
    """
    (record,) = rb.run("range-doppler", write("own.py", source), data=table, epochs=30, device="cuda", quiet=True)
    assert record.metrics["accuracy"].value > 0.7
    notes = " ".join(record.training.notes)
    assert REPLAYED not in notes if "sum" in habit else "over 4 parts" in notes
