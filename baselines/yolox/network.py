"""The YOLOX network, from "YOLOX: Exceeding YOLO Series in 2021"."""

import math
from collections import OrderedDict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..yolo.blocks import Conv, Csp, SpaceToDepth, Spp
from ..yolo.csp import SIZES, CspBody, repeats

REPEATS = (3, 9, 9)
PRIOR = 0.01


class Head(nn.Module):
    """Gives (batch, rows, columns, 5 + classes) fp32 logits for each level: box, objectness, then the classes."""

    def __init__(self, widths: Sequence[int], classes: int):
        super().__init__()
        width = widths[0]
        self.class_towers, self.box_towers = (
            nn.ModuleList(nn.Sequential(Conv(width, width, 3), Conv(width, width, 3)) for _ in widths) for _ in range(2)
        )
        self.class_predictors, self.box_predictors, self.object_predictors = (
            nn.ModuleList(nn.Conv2d(width, outputs, 1) for _ in widths) for outputs in (classes, 4, 1)
        )
        self.stems = nn.ModuleList(Conv(c_in, width) for c_in in widths)
        for predictor in (*self.class_predictors, *self.object_predictors):
            nn.init.constant_(predictor.get_parameter("bias"), math.log(PRIOR / (1 - PRIOR)))

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        levels = []
        for n, feature in enumerate(features):
            x = self.stems[n](feature)
            what, where = self.class_towers[n](x).float(), self.box_towers[n](x).float()
            with torch.autocast(x.device.type, enabled=False):
                parts = self.box_predictors[n](where), self.object_predictors[n](where), self.class_predictors[n](what)
            levels.append(torch.cat(parts, 1).permute(0, 2, 3, 1))
        return levels


def network(size: str, channels: int, classes: int) -> nn.Sequential:
    depth, width = SIZES[size]
    stages: list[nn.Module] = [Csp(2 * width << n, 2 * width << n, repeats(r, depth)) for n, r in enumerate(REPEATS)]
    stages.append(nn.Sequential(Spp(16 * width), Csp(16 * width, 16 * width, repeats(3, depth), residual=False)))
    body = CspBody(nn.Sequential(SpaceToDepth(), Conv(4 * channels, width, 3)), stages, width, depth)
    return nn.Sequential(OrderedDict(body=body, head=Head(body.widths, classes)))
