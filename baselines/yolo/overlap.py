"""Overlap between xyxy boxes. Arguments broadcast against each other."""

import math

import torch
from torch import Tensor

EPS = 1e-7


def iou(a: Tensor, b: Tensor) -> Tensor:
    """Intersection over union."""
    (ax1, ay1, ax2, ay2), (bx1, by1, bx2, by2) = a.unbind(-1), b.unbind(-1)
    width = (torch.minimum(ax2, bx2) - torch.maximum(ax1, bx1)).clamp(min=0)
    shared = width * (torch.minimum(ay2, by2) - torch.maximum(ay1, by1)).clamp(min=0)
    return shared / ((ax2 - ax1) * (ay2 - ay1) + (bx2 - bx1) * (by2 - by1) - shared + EPS)


def complete_iou(a: Tensor, b: Tensor) -> Tensor:
    """IoU less penalties for the distance between centres and for unlike aspect ratios (CIoU)."""
    overlap = iou(a, b)
    hull = torch.maximum(a[..., 2:], b[..., 2:]) - torch.minimum(a[..., :2], b[..., :2])
    apart = (a[..., :2] + a[..., 2:] - b[..., :2] - b[..., 2:]) / 2
    distance = apart.square().sum(-1) / (hull.square().sum(-1) + EPS)
    slant_a, slant_b = (torch.atan((x[..., 2] - x[..., 0]) / (x[..., 3] - x[..., 1] + EPS)) for x in (a, b))
    aspect = (2 / math.pi * (slant_a - slant_b)).square()
    return overlap - distance - aspect * (aspect / (1 - overlap + aspect + EPS)).detach()
