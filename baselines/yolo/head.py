"""The anchor-based predictor of YOLOv5 and YOLOv7, and how its outputs become boxes."""

import math
from collections.abc import Sequence
from itertools import cycle

import torch
from torch import Tensor, nn

ANCHORS_PER_CELL = 3


class Predictor(nn.Module):
    """A 1x1 convolution on each level.

    Gives one (batch, rows, columns, anchors, 5 + classes) tensor of logits for each level: centre x and y,
    width, height, objectness, then the classes. It runs in fp32 even under autocast.

    Args:
        widths: Of the features, a level at a time; any further ones are those of auxiliary heads.
        implicit: Put YOLOv7's learned offset before, and gain after, each lead convolution.
    """

    def __init__(self, widths: Sequence[int], strides: Sequence[int], classes: int, implicit: bool = False):
        super().__init__()
        self.levels, outputs = len(strides), ANCHORS_PER_CELL * (5 + classes)
        convs = [nn.Conv2d(width, outputs, 1) for width in widths]
        with torch.no_grad():
            for conv, stride in zip(convs, cycle(strides)):
                # Start from the published priors: eight objects in 640 x 640 pixels, classes equally likely.
                bias = conv.get_parameter("bias").view(ANCHORS_PER_CELL, -1)
                bias[:, 4] += math.log(8 / (640 / stride) ** 2)
                bias[:, 5:] += math.log(0.6 / (classes - 0.99))
        self.convs = nn.ModuleList(convs)
        lead = widths[: self.levels * implicit]
        self.offsets = nn.ParameterList(0.02 * torch.randn(1, width, 1, 1) for width in lead)
        self.gains = nn.ParameterList(1 + 0.02 * torch.randn(1, outputs, 1, 1) for _ in lead)

    def _folded(self, level: int) -> tuple[Tensor, Tensor]:
        """One level's weight and bias with the offset and gain folded in, which spares two passes over the map."""
        weight, bias = (self.convs[level].get_parameter(name) for name in ("weight", "bias"))
        if level >= len(self.gains):
            return weight, bias
        gain = self.gains[level].flatten()
        return weight * gain.view(-1, 1, 1, 1), (bias + (weight * self.offsets[level]).sum((1, 2, 3))) * gain

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        with torch.autocast(features[0].device.type, enabled=False):
            maps = [nn.functional.conv2d(x.float(), *self._folded(level)) for level, x in enumerate(features)]
        return [x.permute(0, 2, 3, 1).unflatten(3, (ANCHORS_PER_CELL, -1)) for x in maps]

    @torch.no_grad()
    def fused(self) -> "Predictor":
        """Without the auxiliary and the implicit layers' parameters."""
        del self.convs[self.levels :]
        for level, conv in enumerate(self.convs):
            conv.weight, conv.bias = (nn.Parameter(part) for part in self._folded(level))
        self.offsets, self.gains = nn.ParameterList(), nn.ParameterList()
        return self


def cell_grid(logits: Tensor) -> Tensor:
    """(rows, columns, 2) the column and row of each cell of a (batch, rows, columns, ...) level."""
    rows, columns = (torch.arange(count, device=logits.device) for count in logits.shape[1:3])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1)


def flattened(levels: Sequence[Tensor], strides: Sequence[int]) -> tuple[Tensor, Tensor, Tensor]:
    """All cells in a row: their (batch, n, ...) logits, (n, 2) column and row, and (n, 1) stride."""
    cells = [cell_grid(level).flatten(0, 1) for level in levels]
    each = [torch.full_like(own[:, :1], stride) for own, stride in zip(cells, strides, strict=True)]
    return torch.cat([level.flatten(1, 2) for level in levels], 1), torch.cat(cells), torch.cat(each)


def decode(logits: Tensor, cell: Tensor, stride: Tensor | float, anchor: Tensor) -> Tensor:
    """(..., 4) boxes as xyxy pixels, from logits and their cell (column, row) and anchor (width, height)."""
    doubled = 2 * logits[..., :4].sigmoid()
    centre = (doubled[..., :2] - 0.5 + cell) * stride
    half = doubled[..., 2:].square() * anchor / 2
    return torch.cat([centre - half, centre + half], -1)


def decode_levels(levels: Sequence[Tensor], strides: Sequence[int], anchors: Tensor) -> tuple[Tensor, Tensor]:
    """Every prediction of a batch: (batch, n, 4) xyxy boxes and (batch, n, classes) scores."""
    boxes, scores = [], []
    for logits, stride, sizes in zip(levels, strides, anchors, strict=True):
        boxes.append(decode(logits, cell_grid(logits)[:, :, None], stride, sizes).flatten(1, 3))
        score = logits[..., 4:5].sigmoid()
        # A lone class is never trained, so objectness is its whole score.
        scores.append((score * logits[..., 5:].sigmoid() if logits.shape[-1] > 6 else score).flatten(1, 3))
    return torch.cat(boxes, 1), torch.cat(scores, 1)
