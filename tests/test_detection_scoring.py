import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import coco_ap

from radarbench import Boxes
from radarbench.scoring.detection import DetectionScorer

CLASSES = 3
NOTHING = Boxes([], [])


def random_images(seed, images=6):
    """Small whole-number boxes with few distinct scores, so that ties and IoUs on a threshold abound."""
    random = np.random.RandomState(seed)
    unit = random.choice([1, 0.1, 0.37])

    def corners(count):
        low = random.randint(0, 6, (count, 2))
        return np.c_[low, low + random.randint(4, 11, (count, 2))] * unit

    truth, found = [], []
    for _ in range(images):
        count, extra = random.randint(6), random.choice([0, 3, 12, 330], p=[0.2, 0.4, 0.35, 0.05])
        true = Boxes(corners(count), random.randint(CLASSES, size=count), ignore=random.rand(count) < 0.15)
        near = true[random.rand(count) < 0.7]
        xyxy = np.r_[near.xyxy + random.randint(-1, 2, near.xyxy.shape) * unit, corners(extra)]
        labels = np.r_[near.labels, random.randint(CLASSES, size=extra)]
        truth.append(true)
        found.append(Boxes(xyxy, labels, random.randint(1, 8, len(labels)) / 8))
    return truth, found


seeds = st.integers(0, 2**31)


@settings(max_examples=150)
@given(seeds)
def test_average_precision_equals_pycocotools(seed):
    truth, found = random_images(seed)
    figures = DetectionScorer(truth, found, CLASSES).weighted(np.ones((1, len(truth))))
    expected = coco_ap(truth, found, CLASSES)
    np.testing.assert_allclose(figures.by_class["map50"][0], expected[0], rtol=0, atol=1e-9)
    np.testing.assert_allclose(figures.by_class["map50_95"][0], expected.mean(0), rtol=0, atol=1e-9)


@settings(max_examples=40)
@given(seeds)
def test_reweighting_equals_scoring_repeated_images(seed):
    truth, found = random_images(seed)
    random = np.random.RandomState(seed)
    found = [Boxes(boxes.xyxy, boxes.labels, random.rand(len(boxes))) for boxes in found]
    counts = random.randint(0, 4, (3, len(truth))) + np.eye(3, len(truth), dtype=int)
    figures = DetectionScorer(truth, found, CLASSES, 0.4).weighted(counts.astype(float))
    for number, row in enumerate(counts):
        drawn = [[images[n] for n in np.arange(len(row)).repeat(row)] for images in (truth, found)]
        np.testing.assert_allclose(figures.by_class["map50_95"][number], coco_ap(*drawn, CLASSES).mean(0), atol=1e-9)
        for name, value in DetectionScorer(*drawn, CLASSES, 0.4).plain().items():
            np.testing.assert_allclose(figures.overall[name][number], value, atol=1e-12)


@settings(max_examples=30)
@given(seeds)
def test_the_order_of_rows_changes_nothing(seed):
    truth, found = random_images(seed)
    random = np.random.RandomState(seed)
    shuffled = [[boxes[random.permutation(len(boxes))] for boxes in images] for images in (truth, found)]
    np.testing.assert_equal(DetectionScorer(*shuffled, CLASSES).plain(), DetectionScorer(truth, found, CLASSES).plain())


@settings(max_examples=20)
@given(seeds)
def test_no_threshold_beats_the_chosen_one(seed):
    truth, found = random_images(seed)
    best = DetectionScorer(truth, found, CLASSES).plain()["f1"]
    for threshold in np.arange(9) / 8:
        assert not DetectionScorer(truth, found, CLASSES, threshold).plain()["f1"] > best + 1e-12


def in_a_row(sequence, true_boxes):
    """One image whose detections, by falling score, are hits (T) and misses (F)."""
    places = iter(range(true_boxes))
    box = lambda place: [10 * place, 0, 10 * place + 5, 5]  # noqa: E731
    found = [box(next(places) if letter == "T" else 100) for letter in sequence]
    scores = np.linspace(0.9, 0.5, len(sequence))
    return [Boxes([box(n) for n in range(true_boxes)], [0] * true_boxes)], [Boxes(found, [0] * len(found), scores)]


@pytest.mark.parametrize(
    ("sequence", "true_boxes", "ap"),
    [
        ("TTTTF", 4, 1.0),
        ("TT", 4, 0.50495),
        ("T", 10, 0.10891),
        ("TFTFT", 4, 0.57096),
        ("FT", 1, 0.5),
        ("T", 2, 51 / 101),
    ],
)
def test_known_curves(sequence, true_boxes, ap):
    assert DetectionScorer(*in_a_row(sequence, true_boxes), 1).plain()["map50"] == pytest.approx(ap, abs=1e-5)


def test_precision_and_recall_at_a_threshold():
    figures = DetectionScorer(*in_a_row("TFTFT", 4), 1, threshold=0.65).plain()
    assert (figures["precision"], figures["recall"], figures["f1"]) == pytest.approx((2 / 3, 2 / 4, 4 / 7))


def test_nothing_detected_scores_zero_and_has_no_precision():
    figures = DetectionScorer(*in_a_row("", 1), 1).plain()
    assert figures["map50"] == figures["recall"] == 0 and np.isnan(figures["precision"])


def test_images_with_only_truth_or_only_detections_both_count():
    box = Boxes([[0, 0, 5, 5]], [0])
    figures = DetectionScorer([box, box, NOTHING], [box, NOTHING, box], 1, threshold=0.5).plain()
    assert (figures["precision"], figures["recall"]) == (0.5, 0.5)
