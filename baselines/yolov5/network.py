"""YOLOv5: a 6x6 stem, the CSP body, and predictors directly on its three outputs."""

from collections import OrderedDict

from torch import nn

from radarbench import Spec
from radarbench.training.detection import input_channels

from ..yolo import anchors
from ..yolo.blocks import Conv, Csp, Spp
from ..yolo.csp import SIZES, STRIDES, CspBody, repeats
from ..yolo.detector import AnchorDetector
from ..yolo.head import Predictor
from ..yolo.loss import AnchorLoss

REPEATS = (3, 6, 9, 3)


def detector(size: str, spec: Spec) -> AnchorDetector:
    depth, width = SIZES[size]
    stages: list[nn.Module] = [Csp(2 * width << n, 2 * width << n, repeats(r, depth)) for n, r in enumerate(REPEATS)]
    stages[-1] = nn.Sequential(stages[-1], Spp(16 * width))
    body = CspBody(Conv(input_channels(spec.shape[0]), width, 6, 2), stages, width, depth)
    network = nn.Sequential(OrderedDict(body=body, predictor=Predictor(body.widths, STRIDES, len(spec.classes))))
    loss = AnchorLoss() if size in "ns" else AnchorLoss(classes=0.3, objectness=0.7)
    return AnchorDetector(network, STRIDES, anchors.V3.scaled(spec), loss)
