import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import write

import radarbench as rb
from radarbench import registry
from radarbench.records.store import Store

HUNG = 900
"""Seconds. A new process imports for minutes on a loaded machine, so this only ends a wait that would never end."""


@pytest.fixture
def plan(guess, table):
    text = 'task = "range-doppler"\nmodels = ["guess.py"]\ndata = "set.npz"\nseeds = 3\n[settings]\nnoise = [0.1, 1]\n'
    return write("sweep.toml", text)


def ids(runs):
    return sorted(record.id for record in Store(runs).records())


def start(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stdout=subprocess.DEVNULL, **options)


def wait_for(condition, process):
    deadline = time.monotonic() + HUNG
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)


def test_a_sweep_goes_seed_by_seed_and_skips_what_is_done(cli, plan):
    assert [(e["seed"], e["status"]) for e in cli.json("sweep", plan, "--seeds", 2)] == [(0, "ran")] * 2 + [
        (1, "ran")
    ] * 2
    cli("submit", ids("runs")[0])
    assert [e["status"] for e in cli.json("sweep", plan)] == ["finished before"] * 4 + ["ran"] * 2
    assert [e["status"] for e in cli.json("sweep", plan, "--runs", "other")].count("published") == 2


def test_a_dry_run_estimates_and_says_what_cannot_run(cli, plan, boxes_folder):
    write(
        plan,
        'task = "heatmaps"\nmodels = ["yolov5-n", "pix2pix+yolov5-n", "svm", "ef-dem-yolo"]',
    )
    entries = cli.json("sweep", plan, "--dry-run", "--model", "cfar", "--data", boxes_folder)
    assert [entry["status"] for entry in entries] == ["to run", *["cannot run"] * 3, "to run"] and entries[0][
        "seconds"
    ] > 0
    assert "folder 'clean'" in entries[1]["problem"] and not Path("runs").exists()


def test_the_papers_rows_are_a_ready_sweep():
    from radarbench.sweeps.planning import read_sweep

    wished = {wish.choice.name for wish in read_sweep("heatmaps/paper", {}, [], Store())}
    assert wished == {*registry.tasks.get("heatmaps").reported[0].rows}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('task = "mafat"\nmodel = ["svm"]', "Did you mean models"),
        ("task = mafat", "line 1"),
        ('task = "mafat"\nmodels = "svn"', "Did you mean svm"),
    ],
)
def test_a_faulty_file_is_refused(cli, text, cause):
    assert cause in cli.refusal("sweep", write("bad.toml", text))


@pytest.mark.parametrize(("fault", "jobs", "cause"), [("raise", 1, "KeyError"), ("crash", 2, "process died")])
def test_a_failed_run_stops_no_other_and_is_not_kept(cli, plan, fault, jobs, cause):
    done = cli("sweep", plan, "--model", f"guess.py[fault={fault}]", "--seeds", 2, "--jobs", jobs, "--json", expect=1)
    assert [entry["status"] for entry in json.loads(done.out)] == ["ran", "ran", "failed"] * 2 and cause in done.err
    rb.sweep(plan, seeds=2, runs="serial", quiet=True)
    assert ids("runs") == ids("serial")


def test_a_full_disk_loses_nothing(plan, monkeypatch):
    rb.sweep(plan, seeds=1, quiet=True)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert [entry.status for entry in rb.sweep(plan, quiet=True)] == ["finished before"] * 2 + ["failed"] * 4
    rb.sweep(plan, quiet=True), rb.sweep(plan, runs="whole", quiet=True)
    assert ids("runs") == ids("whole")


@pytest.mark.skipif(sys.platform == "win32", reason="it forks, to spare twenty starts")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_killed_at_random_moments_a_sweep_ends_the_same(cli, plan):
    rb.sweep(plan, seeds=40, runs="whole", quiet=True)
    moments = random.Random(0)
    for turn in range(20):
        before = len(Store().folders())
        if not (child := os.fork()):
            try:
                rb.sweep(plan, seeds=40, quiet=True)
            finally:
                os._exit(0)
        while len(Store().folders()) == before < 80:
            time.sleep(0.002)
        time.sleep(moments.uniform(0, 0.04))
        os.kill(child, signal.SIGINT if turn % 4 == 0 else signal.SIGKILL), os.waitpid(child, 0)
    assert not any(verdict.problems for verdict in rb.verify("runs"))
    both = [start("radarbench", "sweep", plan, "--seeds", 40) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0] and ids("runs") == ids("whole")


def test_a_cluster_gives_what_one_process_gives_even_if_a_worker_dies(cli, plan, tmp_path):
    distributed = pytest.importorskip("distributed")
    write(plan, plan.read_text() + "pause = 0.3\n")
    cluster = {"n_workers": 0, "host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(**cluster) as scheduler,
        distributed.Client(scheduler, set_as_default=False) as client,
    ):
        workers = []
        try:
            for name in "ab":
                (home := tmp_path / name).mkdir()
                options = (
                    "--host",
                    "127.0.0.1",
                    "--no-nanny",
                    "--no-dashboard",
                    "--dashboard-address",
                    "127.0.0.1:0",
                    "--nthreads",
                    1,
                )
                own = os.environ | {"RADARBENCH_CACHE": str(home / "cache")}
                workers.append(
                    start("distributed.cli.dask_worker", scheduler.scheduler_address, *options, cwd=home, env=own)
                )
            client.wait_for_workers(2, timeout=HUNG)
            sweep = start("radarbench", "sweep", plan, "--scheduler", scheduler.scheduler_address)
            wait_for(lambda: Store().folders(), sweep)
            workers[0].kill()
            assert sweep.wait(HUNG) == 0
        finally:
            for worker in workers:
                worker.kill(), worker.wait()
    rb.sweep(plan, runs="serial", quiet=True)
    assert ids("runs") == ids("serial") and len(ids("runs")) == 6 and not list(tmp_path.glob("[ab]/runs"))
    assert rb.load(ids("runs")[0]).classes == ("0", "1")


def test_running_out_of_memory_falls_back_to_accumulation(cli, table):
    write(
        "big.py",
        """
        import torch
        import radarbench as rb

        class Big(torch.nn.Linear):
            def forward(self, x):
                if self.training and len(x) > self.room:
                    raise torch.OutOfMemoryError()
                return super().forward(x)

        @rb.model("big", kind="classification", batch=16, lr=0.01)
        def big(room: int = 99):
            Big.room = room
            return Big(6, 2)
        """,
    )
    line = ("run", "--task", "range-doppler", "--data", table, "--epochs", 5, "--model")
    (whole,), (pieces,) = cli.json(*line, "big.py"), cli.json(*line, "big.py[room=5]")
    assert "over 4 parts" in pieces["training"]["notes"][-1]
    assert pieces["training"]["curves"][0][-1]["loss"] == pytest.approx(
        whole["training"]["curves"][0][-1]["loss"], rel=0.02
    )
    assert "out of memory" in cli(*line, "big.py[room=1]", expect=1).err
