import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.signal import periodogram

import radarbench as rb
from radarbench.baselines.mafat.networks import Baseline, marked_spectrogram
from radarbench.data.splits import make_split
from radarbench.dsp.arrays import as_complex
from radarbench.dsp.spectrogram import doppler_spectrum
from radarbench.tasks.mafat import SPEC
from radarbench.tasks.mafat.gait import Gait
from radarbench.tasks.mafat.simulator import PULSE_RATE, WAVELENGTH, walker_echo

SMALL = "simulated[tracks=160]"
RUN = ("run", "--task", "mafat", "--budget", "smoke", "--model", "snr-only", "--data", "sets")


def write_set(name, ids, tracks, target=None, snr=None, protocol=4):
    """A pair in the official layout. Each segment's first value is its id."""
    ids, random = np.asarray(ids), np.random.RandomState(len(name))
    human = np.asarray(tracks) % 2 == 1
    table = pd.DataFrame({"segment_id": ids, "track_id": tracks, "geolocation_type": "C", "geolocation_id": 1})
    table["snr_type"] = snr or np.where(human, "HighSNR", "LowSNR")
    table["target_type"] = target or np.where(human, "human", "animal")
    iq = random.normal(size=(len(ids), 128, 64)).view(complex)
    iq[:, 0, 0] = ids
    stem = Path("sets") / f"MAFAT RADAR Challenge - {name}"
    stem.parent.mkdir(exist_ok=True)
    (table[["segment_id", "snr_type"]] if target is False else table).to_csv(f"{stem}.csv", index=False)
    arrays = {
        "iq_sweep_burst": iq,
        "doppler_burst": np.full((len(ids), 32), 9, np.uint8),
        "segment_id": ids.astype(np.int32),
    }
    Path(f"{stem}.pkl").write_bytes(pickle.dumps(arrays, protocol))
    return Path(f"{stem}.csv"), Path(f"{stem}.pkl")


@pytest.fixture
def training():
    return write_set("Training Set V1", np.arange(60), np.arange(60) // 2)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_rows_are_joined_by_id(protocol):
    table, _ = write_set("Training Set V1", np.arange(60), np.arange(60) // 2, protocol=protocol)
    pd.read_csv(table).sort_values("target_type").to_csv(table, index=False, sep=";")
    dataset = rb.load_data("mafat", "mafat", "sets")
    ids = dataset.x[:, 0, 0, 0].astype(int)
    assert sorted(ids) == list(range(60)) and dataset.y.tolist() == (ids // 2 % 2).tolist()
    assert dataset.aux["snr"].tolist() == dataset.y.tolist() and isinstance(dataset.x, np.memmap)


def test_the_test_split_is_the_full_public_set_and_never_an_unlabelled_one(cli, training):
    write_set("Public Test Set V1", range(100, 107), range(7), target=False)
    write_set("Auxiliary Experiment Set V2", range(200, 210), range(10), "human")
    (record,) = cli.json(*RUN)
    assert (record["board"]["split"]["folds"], record["dataset"]["counts"]["test"]) == (5, 60)
    write_set("FULL Public Test Set V1", range(12), np.arange(12) // 2)
    (record,) = cli.json(*RUN)
    counts = record["dataset"]["counts"]
    assert (counts["train"] + counts["val"], counts["test"], record["metrics"]["roc_auc"]["value"]) == (60, 12, 1)


@pytest.mark.parametrize("full", [False, True])
def test_auxiliary_sets_only_train_and_follow_their_sources(training, full):
    if full:
        write_set("FULL Public Test Set V1", range(500, 512), np.arange(12) // 2)
    write_set("Auxiliary Experiment Set V2", range(200, 210), range(10), "human")
    write_set("Auxiliary Synthetic Set V2", 2_000_000 + np.arange(60), 900 + np.arange(60) // 2, snr="SynthSNR")
    write_set("Auxiliary Background(empty) Set V1", 1_000_000 + np.arange(20), np.arange(20) // 2, "empty")
    dataset = rb.load_data("mafat", "mafat[experiment=true,synthetic=true,background=true]", "sets")
    ids = dataset.x[:, 0, 0, 0].astype(int)
    for fold in make_split(dataset).folds:
        held_out = set(ids[np.r_[fold.val, fold.test]])
        assert held_out <= {*range(60), *range(500, 512)}
        sources = set(range(60)) - held_out
        derived = {n + 2_000_000 for n in sources} | {n + 1_000_000 for n in sources if n < 20}
        assert set(ids[fold.train]) == sources | derived | set(range(200, 210))


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_a_pickle_runs_nothing(cli, training):
    for contents, message in (
        ({"iq_sweep_burst": Trap()}, "mkdir, and only NumPy arrays are admitted"),
        ({"iq_sweep_burst": np.array([[], 1], object)}, "array of object"),
        ({"iq_sweep_burst": [1]}, "is a list"),
    ):
        training[1].write_bytes(pickle.dumps(contents))
        assert message in cli.refusal(*RUN)
    assert not Path("sprung").exists()


def test_faulty_pairs_are_refused(cli, training):
    table, pickled = training
    text, arrays = table.read_text(), pickle.loads(pickled.read_bytes())
    table.write_text(text.replace("human", "humna", 1))
    assert "Training Set V1.csv, line 4: target_type is 'humna'" in cli.refusal(*RUN)
    table.write_text("\n".join(text.splitlines()[:-2]))
    assert "has 58 rows" in (message := cli.refusal(*RUN)) and "V1.pkl has 60" in message and "row 59" in message
    table.write_text(text)
    assert "no synthetic set" in cli.refusal(*RUN, "--dataset", "mafat[synthetic=true]")
    arrays["iq_sweep_burst"][4, 1, 1] = np.nan
    pickled.write_bytes(pickle.dumps(arrays))
    assert "V1.pkl, row 5 (segment 4)" in cli.refusal(*RUN)


def test_predict_writes_the_official_submission(cli, training):
    (record,) = cli.json(*RUN)
    table, pickled = write_set("Private Test Set V1", [7001, 6656, 6700], [1, 0, 1], target=False)
    cli("predict", record["path"], pickled)
    submission = pd.read_csv("submission.csv")
    assert list(submission) == ["segment_id", "prediction"] and submission.segment_id.tolist() == [7001, 6656, 6700]
    assert (submission.prediction > 0.5).tolist() == [True, False, True]
    assert "exists" in cli.refusal("predict", record["path"], table)
    assert rb.predict(record["path"], "sets").equals(submission)
    np.save("one.npy", np.ones((128, 32), complex))
    assert "needs each sample's 'snr'" in cli.refusal("predict", record["path"], "one.npy")


def test_training_is_balanced_over_target_snr_and_site():
    dataset = rb.load_data("mafat", SMALL)
    train = dataset.samples(make_split(dataset).folds[0].train)
    mass = pd.Series(train.weights / len(train.y)).groupby([train.y, train.tags["snr"], train.tags["site"]]).sum()
    assert np.allclose(mass.groupby(level=[0, 1]).sum(), 0.25)
    assert np.allclose(mass.groupby(level=[0, 1]).std(), 0)


def test_the_simulators_test_sites_are_unseen():
    dataset = rb.load_data("mafat", SMALL)
    (fold,) = make_split(dataset).folds
    assert not set(dataset.tags["site"][fold.test]) & set(dataset.tags["site"][np.r_[fold.train, fold.val]])


@pytest.mark.parametrize(("speed", "rate"), [(1.4, 0.95), (0.9, 0.7)])
def test_a_walker_has_the_doppler_and_stride_rate_of_its_settings(speed, rate):
    gait = Gait(speed, rate, (0.0, 0.5), 0.6, 0.3, 0.2, 0.015, 0.008)
    echo, _ = walker_echo(gait, np.radians(30), 128 * 1200, np.random.RandomState(0))
    power = 10 ** (doppler_spectrum(echo.reshape(-1, 128)) / 10)
    hertz = np.fft.fftfreq(128, 1 / PULSE_RATE)
    torso = 2 * speed * np.cos(np.radians(30)) / WAVELENGTH
    assert hertz[power.argmax(1)].mean() == pytest.approx(torso, rel=0.03)
    cadence, strength = periodogram(power[:, hertz > 2 * torso].sum(1), PULSE_RATE / 128)
    assert np.average(cadence, weights=strength**3) == pytest.approx(2 * rate, rel=0.05)  # a foot swings twice a stride


def test_the_baseline_is_the_organisers(cli):
    assert cli.json("cost", "--task", "mafat", "--model", "mafat-cnn")["params"] == 746_369
    x, bins = np.random.RandomState(0).normal(size=(1, 128, 32, 2)), np.arange(100, 132)
    image = np.log(np.abs(np.fft.fft((as_complex(x[0]) * np.hanning(128)[:, None])[1:-1], axis=0)))
    image[bins[:26], range(26)] = image.max()
    ours = marked_spectrogram(torch.tensor(x).float(), torch.tensor(bins[None]))[0]
    assert np.allclose(ours, (image - image.mean()) / image.std(), atol=1e-3)


def test_low_snr_synthesis_adds_noise_to_strong_segments_only():
    torch.manual_seed(0)
    x = (
        torch.randn(40, 128, 32, 2)
        + 10 * torch.view_as_real(torch.exp(2j * torch.pi * 9 * torch.arange(128) / 128))[:, None]
    )
    strong = (torch.arange(40) % 2).float()
    changed, aux = Baseline(SPEC, 1.0).augment(x, {"snr": strong, "doppler_burst": torch.full((40, 32), 9)})
    before, after = (doppler_spectrum(as_complex(own)) for own in (x, changed))
    rise = (after.flatten(1).median(1).values - before.flatten(1).median(1).values).view(20, 2)
    assert not aux["snr"].any() and rise[:, 0].abs().max() < 0.01 and 2 < rise[:, 1].min() < rise[:, 1].max() < 13
    assert torch.equal(after.argmax(1), aux["doppler_burst"]) and set(aux["doppler_burst"][:, 0].tolist()) == {9, 119}
