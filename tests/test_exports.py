"""COCO, VOC, zips, matrices, --labels and --meta."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import write, write_yolo
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image
from scipy.io import savemat
from scipy.ndimage import gaussian_filter

import radarbench as rb

BOX = [10, 5, 40, 25]


def read(path, task="heatmaps", **options):
    return rb.load_data(task, data=path, **options)


def refusal(cli, data, *options):
    return cli.refusal("audit", "--task", "heatmaps", "--data", data, *options)


def picture(path, seed=0):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.RandomState(seed).randint(255, size=(50, 100), dtype=np.uint8)).save(path, "PNG")


def voc(path, name="car", box=BOX, size=(100, 50), more=""):
    corners = "".join(
        f"<{tag}>{value}</{tag}>" for tag, value in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    )
    sides = "<size><width>{}</width><height>{}</height></size>".format(*size)
    write(path, f"<annotation>{sides}<object><name>{name}</name>{more}<bndbox>{corners}</bndbox></object></annotation>")


def coco(path, names, categories=({"id": 1, "name": "car"},), category=1, box=(10, 5, 30, 20), ids=None):
    ids = ids or range(len(names))
    images = [{"id": n, "file_name": name, "width": 100, "height": 50} for n, name in zip(ids, names, strict=True)]
    boxes = [{"id": 0, "image_id": n, "category_id": category, "bbox": box} for n in ids]
    write(path, json.dumps({"categories": categories, "images": images, "annotations": boxes}))


def roboflow_coco():
    classes = [{"id": 0, "name": "cars", "supercategory": "none"}, {"id": 1, "name": "car", "supercategory": "cars"}]
    for seed, split in enumerate(("train", "valid")):
        picture(f"set/{split}/a.jpg", seed)
        coco(f"set/{split}/_annotations.coco.json", ["a.jpg"], classes)


def cvat_coco():
    for seed, split in enumerate(("Train", "Validation")):
        picture(f"set/images/{split}/a.png", seed)
        coco(f"set/annotations/instances_{split}.json", ["a.png"], ids=["a"], box=["10", 5, 30.0, 20])


def label_studio_coco():
    picture("set/images/0a1b2c3d-a.png"), picture("set/images/0a1b2c3e-b.png", 1)
    coco("set/result.json", ["images\\1/0a1b2c3d-a.png", "../../media/0a1b2c3e-b.png"], [{"id": 0, "name": "car"}], 0)
    write("set/notes.json", '{"categories": []}')


def cvat_voc():
    for seed, name in enumerate(("train", "val")):
        picture(f"set/JPEGImages/{name}1.png", seed), voc(f"set/Annotations/{name}1.xml", size=(0, 0))
        write(f"set/ImageSets/Main/{name}.txt", f"{name}1\n")
    write("set/labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncar:1,2,3::\n")


def labelimg_voc():
    picture("set/a.png"), picture("set/b.PNG", 1), write("set/__MACOSX/._a.xml", "litter")
    voc("set/a.xml"), voc("set/B.xml", "Car ", [20, 10, 80, 50], size=(200, 100)), voc("set/orphan.xml")
    write("set/classes.txt", "car\n")


def cvat_yolo():
    for seed, split in enumerate(("train", "valid")):
        picture(f"set/obj_{split}_data/{seed}.png", seed), write(f"set/obj_{split}_data/{seed}.txt", "0 .25 .3 .3 .4")
        write(f"set/{split}.txt", f"data/obj_{split}_data/{seed}.png\n")
    write("set/obj.names", "car\n")


@pytest.mark.parametrize("make", [roboflow_coco, cvat_coco, label_studio_coco, cvat_voc, labelimg_voc, cvat_yolo])
def test_exports_as_tools_write_them(make):
    make()
    for place in ("set", shutil.make_archive("zipped", "zip", ".", "set")):
        dataset = read(place)
        assert dataset.spec.classes == ("car",) and len(dataset) == 2
        np.testing.assert_allclose([boxes.xyxy[0] for boxes in dataset.y], [BOX, BOX])
        assert dataset.splits.tolist() == (["", ""] if make in (label_studio_coco, labelimg_voc) else ["train", "val"])


@pytest.mark.parametrize("format", ["yolo", "coco", "voc", "paper"])
def test_an_export_reads_back_as_the_same_board(cli, finder, format):
    source = write_yolo("set", {"": 40})
    cli("data", "export", "--task", "heatmaps", "--data", source, "--out", "out", "--format", format)
    first, second = read(source), read("out")
    order = np.argsort([Path(name).stem for name in second.ids])
    assert (first.x == second.x[order]).all() and second.spec.classes == first.spec.classes
    np.testing.assert_allclose([second.y[row].xyxy for row in order], [boxes.xyxy for boxes in first.y])
    if format != "paper":  # whose CSV files are other bytes
        places = (source, "out", shutil.make_archive("out", "zip", "out"))
        assert len({cli.detect(place, finder)["board"]["id"] for place in places}) == 1
    assert "not empty" in cli.refusal("data", "export", "--task", "heatmaps", "--data", source, "--out", "out")


@pytest.mark.parametrize(
    ("task", "dataset", "format"),
    [
        ("heatmaps", "simulated[recordings=5]", "yolo"),
        ("pedestrians", "simulated[scenes=6]", "paper"),
        ("pedestrians", "simulated[scenes=6]", "coco"),
        *(("mafat", "simulated[tracks=40]", format) for format in ("paper", "npz", "csv")),
        *(("backscatter", "simulated", format) for format in ("paper", "npz")),
        ("cone-cylinder", "simulated[bodies=10,histories=2]", "paper"),
    ],
)
def test_a_simulators_export_reads_back_with_equal_samples_targets_and_groups(task, dataset, format):
    rb.export_data(task, "out", format, dataset=dataset)

    def target(y, classes):
        if isinstance(y, rb.Boxes):
            return sorted(zip(y.xyxy.round(6).tolist(), y.labels, y.ignore, strict=True))
        return classes[y]

    def rows(own):
        each = zip(own.x, own.y, own.groups, strict=True)
        return sorted((x.tobytes(), target(y, own.spec.classes), group) for x, y, group in each)

    assert rows(read("out", task)) == rows(rb.load_data(task, dataset))


@pytest.mark.parametrize("suffix", [".csv", ".mat", ".npy", ".tif"])
def test_matrices_keep_their_dynamic_range(suffix):
    Path("set").mkdir()
    matrix = np.random.RandomState(0).lognormal(0, 8, (64, 64)).astype(np.float32)
    for name in "ab":
        write(f"set/{name}.txt", "0 .5 .5 .2 .2")
        {
            ".csv": lambda path: np.savetxt(path, matrix, delimiter=";"),
            ".mat": lambda path: savemat(path, {"power": matrix, "fs": 1.0}),
            ".npy": lambda path: np.save(path, matrix),
            ".tif": lambda path: Image.fromarray(matrix).save(path),
        }[suffix](f"set/{name}{suffix}")
    assert (read("set").x == matrix).all()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: voc("set/a.xml", box=[40, 5, 10, 25]), "a.xml: the sample 'a.png' has a box with reversed corners"),
        (lambda: voc("set/a.xml", box=[400, 5, 500, 25]), "mostly outside"),
        (lambda: voc("set/a.xml", size=(50, 100)), "labels for a size of 50x100, but the image is 100x50"),
        (lambda: voc("set/a.xml", box=["x", 1, 2, 3]), "'x', not a number"),
        (lambda: write("set/a.xml", "<annotation><object>"), "a.xml is not valid XML"),
        (lambda: write("set/a.xml", '<!DOCTYPE a [<!ENTITY e "car">]><annotation>&e;</annotation>'), "never expanded"),
        (lambda: coco("set/all.json", ["a.png", "gone.png", "b.png"]), "lists 'gone.png', which is not there"),
        (lambda: coco("set/all.json", ["a.png", "b.png", "b.png"], category=7), "category_id 7 is not declared"),
        (lambda: write("set/all.json", '{"images": [{"file_name" "file_name" "file_name"'), "all.json cannot be read"),
        (lambda: picture("set/a.jpg"), "fits both"),
    ],
)
def test_faulty_labels_are_refused_with_the_cause(cli, damage, cause):
    labelimg_voc(), damage()
    assert cause in refusal(cli, "set")


def test_a_zip_reaches_nothing_outside_itself(cli, boxes_folder):
    with zipfile.ZipFile("sly.zip", "w") as archive:
        archive.writestr("../../sprung.txt", "x")
    assert "outside its folder" in refusal(cli, "sly.zip")
    with zipfile.ZipFile("points.zip", "w") as archive:
        archive.writestr("data.yaml", f"train: {boxes_folder}/images/train\nnames: [a, b]")
    assert "points.zip holds no images" in refusal(cli, "points.zip")


def rendered(turn=np.flipud, count=4):
    """Matrices with one bright patch, in rows 4 to 9 and columns 20 to 29, and an export of their renders."""
    Path("matrices").mkdir()
    for number in range(count):
        matrix = gaussian_filter(np.random.RandomState(number).exponential(1, (32, 48)), 0.7)
        matrix[4:10, 20:30] *= 30
        np.savetxt(f"matrices/scan {number}.csv", matrix, delimiter=",")
        level = np.log(matrix / matrix.min()) / np.log(matrix.max() / matrix.min())
        for copy, view in {"0": turn, "1": lambda m: np.fliplr(turn(m))}.items() if number == 1 else [("0", turn)]:
            stem, mask = f"scan-{number}_png.rf.{copy * 32}", view(np.pad(np.ones((6, 10)), ((4, 22), (20, 18))))
            (top, left), (bottom, right) = (
                np.argwhere(mask).min(0) / mask.shape,
                (np.argwhere(mask).max(0) + 1) / mask.shape,
            )
            write(
                f"export/train/labels/{stem}.txt",
                f"0 {(left + right) / 2} {(top + bottom) / 2} {right - left} {bottom - top}",
            )
            Path("export/train/images").mkdir(exist_ok=True)
            colours = Image.fromarray(colormaps["jet"](view(level), bytes=True)[..., :3])
            colours.resize((416, 416), Image.Resampling.NEAREST).save(f"export/train/images/{stem}.jpg")
    return level


@pytest.mark.parametrize("turn", [np.flipud, np.asarray, np.rot90, np.transpose])
def test_labels_drawn_on_renders_land_on_the_right_cells(turn):
    rendered(turn)
    dataset = read("matrices", labels="export")
    np.testing.assert_allclose([boxes.xyxy[0] for boxes in dataset.y], [[20, 4, 30, 10]] * 4, atol=1e-9)
    assert dataset.repairs == {"augmented copies of a render, set aside": 1} and dataset.spec.dtype == "float32"


@pytest.mark.parametrize("margin", [0.12, 0.02])
def test_a_render_with_axes_is_refused_with_an_overlay(cli, margin):
    level, figure = rendered(), Figure((4, 4))
    figure.add_axes((margin, margin, 1 - 2 * margin, 1 - 2 * margin)).imshow(level, origin="lower", aspect="auto")
    figure.savefig(next(Path("export/train/images").glob("scan-3*")))
    message = refusal(cli, "matrices", "--labels", "export")
    assert "scan-3_png" in message and Path(message.split("The overlay ")[1].split(" shows")[0]).is_file()


def test_meta_states_groups_split_and_tags(cli, finder):
    rows = [f"{n:03d};rec{n // 4};{'test' if n >= 32 else 'Train'};{n % 2 * 10},5" for n in range(40)]
    meta = write("meta.csv", "My recordings\n\nFile;Group;Split;SNR\n" + "\n".join(rows))
    record = cli.detect(write_yolo("set", {"": 40}), finder, "--meta", meta)
    assert (record["dataset"]["counts"]["test"], record["board"]["split"]["test_groups"]) == (8, 2)
    assert list(record["by_tag"]["SNR"]) == ["0.5", "10.5"]
    assert "no sample is named 'O07'" in refusal(
        cli, "set", "--meta", write(meta, meta.read_text().replace("007", "O07"))
    )


def test_meta_labels_a_flat_folder_of_samples():
    Path("flat").mkdir()
    for number in range(6):
        np.savetxt(f"flat/m{number}.csv", np.full((2, 3), number), delimiter=",")
    meta = write("flat/labels.csv", "file,label\n" + "".join(f"m{n}.csv,{'ab'[n % 2]}\n" for n in range(5, -1, -1)))
    dataset = read("flat", "range-doppler", meta=meta)
    assert dataset.spec.classes == ("a", "b") and dataset.y.tolist() == (dataset.x[:, 0, 0] % 2).tolist()


def test_gpr_has_its_published_counts(shared):
    dataset = rb.load_data("heatmaps", "gpr", shared / "gpr", size=64)
    dropped = dataset.repairs["boxes without area dropped"]
    assert len(dataset) == 2239 and sum(map(len, dataset.y)) + dropped == 600 + 1007
    assert {
        int(n) for name, boxes in zip(dataset.ids, dataset.y, strict=True) if "cavit" in name for n in boxes.labels
    } == {0}
    assert not any(len(boxes) for name, boxes in zip(dataset.ids, dataset.y, strict=True) if "intact" in name)


def test_ssdds_coco_file_finds_its_images(shared):
    dataset = read(shared / "ssdd/val.json", size=32)
    assert (len(dataset), sum(map(len, dataset.y)), set(dataset.splits)) == (232, 546, {"val"})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: write("set/a.txt", "0 .5 .5 .2 .2\n" * 100_000), "over 2,000 boxes"),
        (lambda: write("set/a.xml", "<annotation>" + " " * 2**23), "over the limit of 8 MB"),
        (lambda: np.lib.format.open_memmap("set/b.npy", "w+", np.uint8, (9000, 8000)), "over the limit of 64,000,000"),
        (lambda: write("set/data.yaml", "a: &a [x, x]\nb: &b [*a, *a]\npath: [*b, *b]"), "'path' must be a folder"),
    ],
)
def test_input_past_a_limit_is_refused(cli, damage, cause):
    picture("set/a.png"), write("set/a.txt", "0 .5 .5 .2 .2"), damage()
    assert cause in refusal(cli, "set")


def test_names_are_utf8_whatever_the_code_page(boxes_folder, finder):
    write(boxes_folder / "classes.txt", "piéton\n车\n")
    script = f"""if True:
        import radarbench as rb
        (record,) = rb.run("heatmaps", {str(finder)!r}, data="boxes", quiet=True)
        rb.export_data("heatmaps", "out", "voc", data="boxes"), rb.site("site"), rb.submit(record)
        assert rb.load_data("heatmaps", data="out").spec.classes == ("pi\\xe9ton", "\\u8f66")
    """
    strict = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]
    done = subprocess.run([sys.executable, *strict, "-c", script], check=True, capture_output=True, text=True)
    assert [
        line for line in done.stderr.splitlines() if "EncodingWarning" in line and "site-packages" not in line
    ] == []


def test_sixteen_bits_in_each_colour_are_kept():
    cv2 = pytest.importorskip("cv2")
    pixels = np.random.RandomState(0).randint(2**16, size=(64, 64, 3), dtype=np.uint16)
    write("set/a.txt", "0 .5 .5 .2 .2"), cv2.imwrite("set/a.png", pixels[..., ::-1])
    assert (read("set").x[0] == pixels.transpose(2, 0, 1)).all()
