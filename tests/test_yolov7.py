import itertools
import math

import numpy as np
import pytest
import torch
from oracles import assert_coco_agrees
from torchvision.ops import box_iou, complete_box_iou

import radarbench as rb
from radarbench.baselines.yolo.anchors import fit_anchors, fitness
from radarbench.baselines.yolo.assignment import assign_by_cost, find_candidates
from radarbench.baselines.yolo.head import decode_levels
from radarbench.baselines.yolo.overlap import complete_iou
from radarbench.baselines.yolov7.variants import TINY, detector
from radarbench.training.targets import Targets

STRIDES = TINY.strides


def spec(size, classes):
    return rb.Spec((3, size, size), tuple(map(str, range(classes))))


def test_the_first_command_runs_and_agrees_with_pycocotools(cli):
    data = ("--dataset", "simulated[recordings=10]", "--size", 64)
    (record,) = cli.json("run", "--task", "heatmaps", "--model", "yolov7-pm", "--epochs", 1, *data)
    assert record["dataset"]["simulated"] and record["cost"]["params"] == 70_807_066
    assert record["training"]["notes"][0].startswith("Anchors fitted") and set(record["by_tag"]) == {"snr", "range"}
    assert_coco_agrees(record, rb.load_data("heatmaps", data[1]))


def test_stock_anchors_are_scaled_to_the_input():
    with torch.device("cpu"):
        assert detector(TINY, spec(320, 1)).anchors[[0, 2], [0, 2]].tolist() == [[5, 6.5], [186.5, 163]]


def test_fitted_anchors_find_the_clusters():
    random, start = np.random.RandomState(0), np.array(TINY.anchors.sizes, float)
    sizes = np.array([(4, 30), (30, 4), (12, 12)]).repeat(100, 0) * random.uniform(0.9, 1.1, (300, 2))
    anchors = fit_anchors(sizes, start)
    assert fitness(sizes, anchors) > 0.93 > fitness(sizes, start) and (np.diff(anchors.prod(1)) >= 0).all()
    assert fitness(sizes[:1], fit_anchors(sizes[:1], start)) > 0.9


def test_complete_iou_equals_torchvisions():
    torch.manual_seed(0)
    a, b = (torch.rand(20, 2, 2).cumsum(1).flatten(1) * 50 for _ in range(2))
    torch.testing.assert_close(complete_iou(a[:, None], b[None]), complete_box_iou(a, b), atol=1e-5, rtol=0)


def assigned_one_by_one(levels, anchors, truth):
    """The assignment for one image, in plain loops: {(level, index, box)}."""
    decoded = decode_levels([level[None] for level in levels], STRIDES, anchors)[0][0]
    decoded = decoded.split([level.shape[:3].numel() for level in levels])
    pool = []
    for (x1, y1, x2, y2), level, anchor in itertools.product(truth.xyxy, range(3), range(3)):
        ratio, side = np.array([x2 - x1, y2 - y1]) / anchors[level, anchor].numpy(), len(levels[level])
        x, y = (x1 + x2) / 2 / STRIDES[level], (y1 + y2) / 2 / STRIDES[level]
        cells = [
            (int(x), int(y)),
            (int(x) + (1 if x % 1 >= 0.5 else -1), int(y)),
            (int(x), int(y) + (1 if y % 1 >= 0.5 else -1)),
        ]
        if ((ratio > 0.25) & (ratio < 4)).all():
            pool += [(level, (r * side + c) * 3 + anchor) for c, r in cells if 0 <= c < side and 0 <= r < side]
    overlap = box_iou(torch.tensor(truth.xyxy).float(), torch.stack([decoded[level][index] for level, index in pool]))
    cost = torch.zeros_like(overlap)
    for (box, label), (slot, (level, index)) in itertools.product(enumerate(truth.labels), enumerate(pool)):
        logits = levels[level].flatten(0, 2)[index]
        belief = (logits[4].sigmoid() * logits[5:].sigmoid()).sqrt()
        cost[box, slot] = -sum(math.log(p if n == label else 1 - p) for n, p in enumerate(belief))
        cost[box, slot] -= 3 * math.log(overlap[box, slot] + 1e-8)
    claims = {}
    for box in range(len(truth)):
        for slot in cost[box].argsort()[: max(1, int(overlap[box].sort().values[-10:].sum()))].tolist():
            claims.setdefault(slot, []).append(box)
    return {
        (*pool[slot], boxes[0] if len(boxes) == 1 else int(cost[:, slot].argmin())) for slot, boxes in claims.items()
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_batched_assignment_equals_a_plain_one(seed, monkeypatch):
    monkeypatch.setattr("radarbench.baselines.yolo.assignment.MOST_PAIRS", 900)
    torch.manual_seed(seed)
    random, anchors = np.random.RandomState(seed), torch.tensor(TINY.anchors.sizes).view(3, 3, 2) / 2
    levels = [torch.randn(3, 128 // stride, 128 // stride, 3, 8) for stride in STRIDES]
    corners = [random.uniform(10, 60, (count, 2, 2)).cumsum(1).reshape(-1, 4) for count in (4, 1, 0)]
    truth = [rb.Boxes(xyxy, random.randint(3, size=len(xyxy))) for xyxy in corners]
    targets = Targets.of(truth, "cpu")
    candidates = find_candidates(levels, STRIDES, anchors, targets)
    positive, owner = assign_by_cost(candidates, targets)
    assert not positive[2].any()
    for image in (0, 1):
        where = positive[image].nonzero().tolist()
        found = {
            (level, int(candidates.index[image, level, slot]), int(owner[image, level, slot])) for level, slot in where
        }
        assert found == assigned_one_by_one([level[image] for level in levels], anchors, truth[image])
