"""Non-maximum suppression, capped by count and never by time."""

from torch import Tensor
from torchvision.ops import batched_nms

from radarbench import Boxes

SCORE_FLOOR = 0.001
OVERLAP = 0.65
MOST_CANDIDATES = 3000
MOST_DETECTIONS = 300


def suppress(boxes: Tensor, scores: Tensor, overlap: float = OVERLAP) -> list[Boxes]:
    """Each image's detections, from (batch, n, 4) xyxy boxes and (batch, n, classes) scores.

    One box may be reported under several classes.
    """
    classes = scores.shape[2]
    best, where = scores.flatten(1).topk(min(MOST_CANDIDATES, scores[0].numel()))
    corners = boxes.gather(1, (where // classes)[..., None].expand(-1, -1, 4))
    found = []
    for xyxy, score, label in zip(corners.cpu(), best.cpu(), (where % classes).cpu(), strict=True):
        count = int((score > SCORE_FLOOR).sum())
        kept = batched_nms(xyxy[:count], score[:count], label[:count], overlap)[:MOST_DETECTIONS]
        found.append(Boxes(xyxy[kept].numpy(), label[kept].numpy(), score[kept].numpy()))
    return found
