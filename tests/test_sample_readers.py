import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import write
from scipy.io import savemat

import radarbench as rb

RANDOM = np.random.RandomState(0)
GROUP = np.arange(24).repeat(2)
Y = GROUP % 2
NAMES = np.array(["car", "drone"])[Y]
X = (RANDOM.normal(0, 1, (48, 6)) + 3 * Y[:, None] * np.arange(6) / 6).round(4)
RUN = ("run", "--task", "range-doppler", "--model", "knn", "--data")


def table(header="label,group,f0,f1,f2,f3,f4,f5", extra=lambda row: []):
    rows = [",".join(map(str, [NAMES[n], f"rec{GROUP[n]}", *X[n], *extra(n)])) for n in range(len(X))]
    return "\n".join([header, *rows]) + "\n"


def load(path, dataset=None):
    return rb.load_data("range-doppler", dataset, path)


def assert_is_the_set(dataset, x=X):
    order = np.argsort(dataset.x.reshape(len(x), -1)[:, 0])
    wanted = np.argsort(x.reshape(len(x), -1)[:, 0])
    assert np.array_equal(dataset.x[order], x[wanted].astype(np.float32))
    assert np.array_equal(dataset.y[order], Y[wanted])
    assert len(set(zip(dataset.groups[order], GROUP[wanted], strict=True))) == len(set(dataset.groups)) == 24


def class_folders(root, suffix):
    for n, sample in enumerate(X.reshape(-1, 2, 3)):
        path = Path(root) / NAMES[n] / f"rec{GROUP[n]}" / f"{n}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, sample) if suffix == ".npy" else np.savetxt(path, sample, "%.4f", ",")
    return Path(root)


SAVED_AS = {
    "plain": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", ", "),
    "byte order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title and empty rows": lambda text: "Trial 3, north site\n,,,\n\n" + text.replace("\n", "\n\n", 3) + ",,,,,,,\n",
    "capitals": lambda text: text.replace("label,group", "Label,GROUP").replace("drone", "Drone", 2),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "pandas index": lambda text: "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(text.splitlines())),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_alike_however_it_is_saved(form):
    Path("t.csv").write_bytes(SAVED_AS[form](table()).encode())
    dataset = load("t.csv")
    assert_is_the_set(dataset)
    assert dataset.spec.classes == ("car", "drone")


def test_other_columns_are_tags_and_never_values():
    dataset = load(write("t.csv", table("class,track_id,f0,f1,f2,f3,f4,f5,distance,place", lambda n: [Y[n], "yard"])))
    assert_is_the_set(dataset)
    assert dataset.tags["distance"].tolist() == Y.tolist() and set(dataset.tags["place"]) == {"yard"}


def test_columns_can_be_named(cli):
    write("t.csv", table("sort,visit,f0,f1,f2,f3,f4,f5"))
    assert "files[label=NAME]" in cli.refusal(*RUN, "t.csv")
    assert_is_the_set(load("t.csv", "files[label=sort,group=visit]"))
    assert "Did you mean visit" in cli.refusal(*RUN, "t.csv", "--dataset", "files[label=sort,group=visits]")


def test_every_container_gives_one_fingerprint(cli):
    maps = X.reshape(-1, 2, 3)
    np.savez("a.npz", x=maps, y=NAMES, groups=GROUP)
    savemat("b.mat", {"data": np.moveaxis(maps, 0, -1), "labels": Y[:, None] + 1.0, "recording": GROUP})
    savemat("c.mat", {"trial": {"maps": maps, "label": NAMES.astype(object), "group": GROUP}})
    np.savez("d.npz", cubes=maps, y=np.eye(2)[Y], group=GROUP)
    write(class_folders("top/csv", ".csv") / "__MACOSX" / "._0.csv", "litter")
    places = ["a.npz", "b.mat", "c.mat", "d.npz", "top/csv", class_folders("npy", ".npy")]
    places.append(shutil.make_archive("zipped", "zip", "top"))
    for place in places:
        assert_is_the_set(load(place), maps)
    assert len({cli.json(*RUN, place)[0]["board"]["id"] for place in places}) == 1


def test_given_splits_are_kept(cli):
    np.savez("a.npz", x_train=X[:36], y_train=Y[:36], X_test=X[36:], y_test=Y[36:])
    head, *rows = table().splitlines()
    write("b/train.csv", "\n".join([head, *rows[:36]]))
    write("b/test.csv", "\n".join([head, *rows[36:]]))
    write("c.csv", table(f"{head},split", lambda n: ["Training" if n < 36 else "TEST"]))
    for n, sample in enumerate(X):
        write(f"d/{'train' if n < 36 else 'test'}/{NAMES[n]}/{n}.csv", ",".join(map(str, sample)))
    for place in ("a.npz", "b", "c.csv", "d"):
        (record,) = cli.json(*RUN, place)
        assert (record["board"]["split"]["folds"], record["dataset"]["counts"]["test"]) == (1, 12)


def test_the_cache_follows_the_contents():
    load(write("t.csv", table()))
    assert load(write("t.csv", table().replace("car,rec0", "bus,rec0"))).spec.classes == ("bus", "car", "drone")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f",{X[3, 2]},", ",nan,", "t.csv, line 5, column 5: the value is NaN"),
        (f",{X[3, 2]},", ",,", "t.csv, line 5, column 5: the value is missing"),
        (f",{X[3, 2]},", ",1.2.3,", "t.csv, line 5, column 5: '1.2.3' is not a number"),
        (f",{X[3, 2]},", ",", "t.csv, line 5: 7 values, where other rows have 8"),
        (f",{X[0, 2]},", ",1,2,", "t.csv, line 2: 9 values"),
        (f",{X[3, 2]},", ',"1,234",', "does it group thousands"),
        ("car,rec2,", ",rec2,", "has no label"),
        ("drone", "car", "1 class(es)"),
    ],
)
def test_a_faulty_table_is_refused(cli, old, new, message):
    assert message in cli.refusal(*RUN, write("t.csv", table().replace(old, new)))


def test_faulty_arrays_and_folders_are_refused(cli):
    np.savez("nan.npz", x=np.where(np.arange(48)[:, None] == 7, np.nan, X), y=Y)
    assert "nan.npz, row 8" in cli.refusal(*RUN, "nan.npz")
    np.savez("short.npz", x=X, y=Y[:40])
    assert "48 samples, but 'y' is (40,)" in cli.refusal(*RUN, "short.npz")
    np.savez("objects.npz", x=X, y=NAMES.astype(object))
    assert "array 'y', cannot be read: it holds Python objects" in cli.refusal(*RUN, "objects.npz")
    np.savez("two.npz", a=X, b=X, y=Y)
    assert "files[x=a]" in cli.refusal(*RUN, "two.npz")
    for name in ("cut.npz", "cut.zip", "cut.mat"):
        Path(name).write_bytes(Path("two.npz").read_bytes()[:900])
        assert name in cli.refusal(*RUN, name)
    odd = class_folders("set", ".csv") / "car" / "rec0" / "0.csv"
    for text, message in {
        "1,2,3\n4,5\n6,7,8": "0.csv, line 2: 2 values",
        ",2,3\n4,5,6": "0.csv, line 1, column 1: the value is missing",
        "1,x,3\n4,5,6": "0.csv, line 1, column 2",
        "1,2,3\n4,5,6\n7,8,9": "0.csv is 3x3",
    }.items():
        write(odd, text)
        assert message in cli.refusal(*RUN, "set")
    assert "has no simulator" in cli.refusal(*RUN[:-1])


def test_predict_reads_new_files_as_the_training_data_was(cli):
    (record,) = cli.json(*RUN, class_folders("set", ".csv"))
    shutil.make_archive("new", "zip", "set")
    np.save("stack.npy", X.reshape(-1, 2, 3))
    for place in ("set", "new.zip"):
        rows = cli.json("predict", record["path"], place)
        assert len(rows) == 48 and all(row["class"] == Path(row["file"]).parts[-3] for row in rows)
    cli("predict", record["path"], "stack.npy", "--out", "out.csv")
    with Path("out.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["file", "sample", "class", "p_car", "p_drone"]
    assert [row["class"] for row in rows] == NAMES.tolist()
    wrong = write("wrong.csv", "1,2\n3,4\n5,6")
    assert "wrong.csv holds samples of shape 3x2, but the model was trained on 2x3" in cli.refusal(
        "predict", record["path"], wrong
    )
    assert "one of the files" in cli.refusal("predict", record["path"], wrong, "--out", wrong)


def test_predict_takes_tables_with_or_without_header_and_labels(cli):
    (record,) = cli.json(*RUN, write("t.csv", table()))
    np.savetxt("bare.csv", X, delimiter=",")
    np.savetxt("named.csv", X, delimiter=",", header="f0,f1,f2,f3,f4,f5")
    np.savetxt("turned.csv", X[:, ::-1], delimiter=",", header="F5,F4,F3,F2,F1,F0")
    expected = rb.load(record["path"]).predict(X)
    for name in ("t.csv", "bare.csv", "named.csv", "turned.csv"):
        np.testing.assert_allclose(rb.predict(record["path"], name).filter(like="p_"), expected, atol=1e-6)


def test_rdrd_loads_with_its_acquisitions(shared):
    dataset = load(shared / "rdrd.zip", "rdrd")
    assert dict(zip(dataset.spec.classes, np.bincount(dataset.y), strict=True)) == {
        "car": 5720,
        "drone": 5065,
        "person": 6700,
    }
    assert dataset.x.shape[1:] == (11, 61) and len(set(dataset.groups)) == 52 and dataset.spec.flips == ("doppler",)
