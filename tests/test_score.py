"""Other tools' predictions, and the faults that other scorers are known for."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import write
from oracles import coco_ap
from sklearn.metrics import roc_auc_score

import radarbench as rb

SQUARE = [10, 10, 20, 20]


def truth(*boxes, images=2):
    """Labels alone: each box as (image, bbox), with ids from 0."""
    listed = [{"id": n, "file_name": f"{n}.png", "width": 99, "height": 99} for n in range(images)]
    annotations = [{"id": n, "image_id": i, "category_id": 1, "bbox": box} for n, (i, box) in enumerate(boxes)]
    return write(
        "truth.json", json.dumps({"images": listed, "annotations": annotations, "categories": [{"id": 1, "name": "a"}]})
    )


def results(*rows):
    return write(
        "found.json", json.dumps([{"image_id": i, "category_id": 1, "bbox": b, "score": s} for i, b, s in rows])
    )


def line(data, predictions, task="heatmaps"):
    return "score", "--task", task, "--data", data, "--predictions", predictions


def values(record):
    return {name: metric["value"] for name, metric in record["metrics"].items()}


def test_nothing_detected_scores_zero_and_what_is_undefined_says_why(cli):
    record = cli.json(*line(truth((0, SQUARE)), results()))
    assert (values(record)["map50"], values(record)["recall"]) == (0, 0)
    assert values(record)["precision"] is None and "no detections" in record["metrics"]["precision"]["reason"]


def test_an_id_of_zero_is_like_any_other(cli):
    assert values(cli.json(*line(truth((0, SQUARE)), results((0, SQUARE, 0.9)))))["map50_95"] == 1


def test_ties_owe_nothing_to_the_order_of_rows(cli):
    rows = [(0, SQUARE, 1.0), (0, [50, 50, 20, 20], 1.0), (1, SQUARE, 1.0)]
    assert len({cli.json(*line(truth((0, SQUARE)), results(*rows[::step])))["id"] for step in (1, -1)}) == 1


def test_misses_and_false_alarms_on_one_sided_images_both_count(cli):
    record = cli.json(*line(truth((0, SQUARE), (2, SQUARE), images=3), results((1, SQUARE, 0.5), (2, SQUARE, 0.9))))
    assert [values(record)[name] for name in ("map50", "precision", "recall")] == pytest.approx([51 / 101, 0.5, 0.5])
    assert record["confusion"] == [[1, 1], [1, 0]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((7, SQUARE, 0.5), "unknown id '7'"),
        ((1, SQUARE, float("nan")), "on '1', has a score that is NaN"),
        ((1, [30, 10, -20, 20], 0.5), "reversed corners or a negative size. The format is x, y, width, height"),
        ((1, [0.1, 0.1, 0.2, 0.2], 0.5), "not fractions"),
        ((1, [1, 2, 3], 0.5), "bbox"),
    ],
)
def test_faulty_detections_are_refused_by_name(cli, row, cause):
    assert cause in cli.refusal(*line(truth((0, SQUARE)), results(row)))


def test_every_format_gives_one_score_and_it_shows_beside_the_board(cli, boxes_folder, finder):
    own = cli.detect(boxes_folder, f"{finder}[jitter=3]")
    cli("predict", own["path"], boxes_folder / "images/test", "--threshold", 0, "--out", "table.csv")
    rows = []
    for file, name, score, x1, y1, x2, y2 in rb.predict(own["path"], boxes_folder / "images/test", 0).values.tolist():
        label, box = ["dim", "bright"].index(name), [x1, y1, x2 - x1, y2 - y1]
        rows.append({"image_id": Path(file).stem, "category_id": label + 1, "bbox": box, "score": score})
        write(
            f"yolo/{Path(file).stem}.txt",
            f"{label} {(x1 + x2) / 128} {(y1 + y2) / 96} {box[2] / 64} {box[3] / 48} {score}",
        )
    for predictions in ("table.csv", "yolo", write("coco.json", json.dumps(rows))):
        record = cli.json(*line(boxes_folder, predictions), "--bflops", 2.5)
        assert record["metrics"]["map50_95"] == pytest.approx(own["metrics"]["map50_95"])
    alone = cli.json(*line(boxes_folder / "labels/test", "yolo"))
    assert values(alone)["map50_95"] == pytest.approx(values(own)["map50_95"])
    assert "state no image size" in cli.refusal(*line(boxes_folder / "labels/test", "coco.json"))

    cli.detect(boxes_folder, finder, "--budget", "smoke")
    for budget in ("smoke", "quick"):
        board = cli.json("leaderboard", "--task", "heatmaps", "--dataset", "boxes", "--budget", budget)
        assert [(row["rank"], row["bflops"]) for row in board] == [(1, None), *[(None, 2.5)] * 3]
    assert "not in the test split" in cli.refusal(*line(boxes_folder, write("yolo/train001.txt", "").parent))
    cli("verify", record["path"], "--data", boxes_folder)


def test_a_model_trained_on_an_export_is_scored_on_the_simulators_board(cli):
    data = ("--task", "heatmaps", "--dataset", "simulated[recordings=10]")
    cli("data", "export", *data, "--out", "out", "--format", "coco")
    boxes = json.loads(Path("out/annotations/instances_test.json").read_text())["annotations"]
    record = cli.json(
        "score",
        *data,
        "--predictions",
        write("p.json", json.dumps([b | {"score": 1} for b in boxes])),
        "--first-class",
        1,
    )
    assert (
        values(record)["map50_95"] == 1 and record["dataset"]["simulated"] and record["dataset"]["counts"]["test"] == 30
    )


def test_noisy_boxes_on_ssdds_labels_equal_pycocotools(cli, shared):
    document, random = json.loads((shared / "ssdd/val.json").read_text()), np.random.RandomState(0)
    rows = [
        a | {"bbox": (a["bbox"] * random.uniform(0.97, 1.03, 4)).tolist(), "score": random.rand()}
        for a in document["annotations"]
    ]
    record = cli.json(*line(write("val.json", json.dumps(document)), write("p.json", json.dumps(rows))))

    def boxes(listed):
        own = [[a for a in listed if a["image_id"] == image["id"]] for image in document["images"]]
        corners = [[[x, y, x + w, y + h] for x, y, w, h in (a["bbox"] for a in each)] for each in own]
        return [
            rb.Boxes(c, [0] * len(c), [a.get("score", 1) for a in each]) for c, each in zip(corners, own, strict=True)
        ]

    assert values(record)["map50_95"] == pytest.approx(
        coco_ap(boxes(document["annotations"]), boxes(rows), 1).mean(), abs=1e-9
    )


@pytest.fixture
def segments():
    random = np.random.RandomState(0)
    labels, rows = random.randint(2, size=60), ["segment_id,track_id,date_index,snr_type,target_type"]
    write(
        "truth.csv",
        "\n".join(rows + [f"{n},{n // 2},3,HighSNR,{('animal', 'human')[y]}" for n, y in enumerate(labels)]),
    )
    scores = (labels + random.normal(0, 1, 60)).clip(0, 1).round(3)
    return labels, scores, [f"{n},{scores[n]}" for n in random.permutation(60)]


def test_a_mafat_submission_is_joined_by_id(cli, segments):
    labels, scores, rows = segments
    record = cli.json(*line("truth.csv", write("submission.csv", "\n".join(["segment_id,prediction", *rows])), "mafat"))
    assert values(record)["roc_auc"] == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
    assert record["board"]["split"]["test_groups"] == 30 and record["model"]["name"] == "submission"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [row for row in rows if not row.startswith("17,")], "no row for the sample '17'"),
        (lambda rows: [*rows, "99,0.5"], "unknown id '99'"),
        (lambda rows: [*rows, "17,0.5"], "2 rows for the sample '17'"),
        (lambda rows: ["17,NaN", *rows], "the sample '17' has 'NaN'"),
        (lambda rows: ["17,3.5", *rows], "not probabilities"),
    ],
)
def test_faulty_probabilities_are_refused_by_name(cli, segments, change, cause):
    file = write("p.csv", "\n".join(["segment_id,prediction", *change(segments[2])]))
    assert cause in cli.refusal(*line("truth.csv", file, "mafat"))


def test_one_class_has_no_auc_and_is_never_ranked(cli):
    record = cli.json(
        *line(write("t.csv", "id,label\na,0\nb,0"), write("p.csv", "id,p_1,p_0\nb,.2,.8\na,.6,.4"), "mafat")
    )
    assert (values(record)["roc_auc"], values(record)["accuracy"]) == (None, 0.5)
    (row,) = cli.json("leaderboard", "--task", "mafat", "--like", record["id"])
    assert row["rank"] is None and "no score" in row["unranked"]
    assert "never by position" in cli.refusal(*line("t.csv", write("p.csv", "prediction\n.2\n.6"), "mafat"))
