"""Where a sweep's jobs run: in this process, in several, or on a Dask cluster."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from .. import trust
from ..errors import InputError, extra
from ..job import Job
from ..records.files import read_record
from ..records.schema import Record
from .orders import Failure, Order, as_bundle, attempted, into_store, received

Work = Sequence[tuple[Job, Order]]
Outcomes = Generator[tuple[Job, Record | Failure], None, None]
THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class Executor(Protocol):
    def run(self, work: Work) -> Outcomes:
        """Start the jobs in order, and give each as it ends. A failure stops no other; closing stops them all."""


class Serial:
    def run(self, work: Work) -> Outcomes:
        yield from ((job, attempted(job.obtain)) for job, _ in work)


@dataclass(frozen=True)
class Processes:
    """Each has its share of the cores, a GPU in turn, and a pool of its own, so that a crash costs one run."""

    count: int

    def run(self, work: Work) -> Outcomes:
        from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

        threads = os.environ.get(THREAD_SETTINGS[0]) or str(max(1, cpu_count() // self.count))
        new_pool = partial(ProcessPoolExecutor, 1, timeout=60, env=dict.fromkeys(THREAD_SETTINGS, threads))
        pools, waiting = [new_pool() for _ in range(min(self.count, len(work)))], iter(work)
        running: dict[Future[Any], tuple[int, Job]] = {}

        def start(slot: int) -> None:
            if following := next(waiting, None):
                job, order = following
                device = f"auto:{slot}" if job.device in ("auto", "cuda") else job.device
                running[pools[slot].submit(into_store, order, job.store.folder, device)] = slot, job

        try:
            for slot in range(len(pools)):
                start(slot)
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    slot, job = running.pop(future)
                    try:
                        outcome = future.result()
                    except BrokenProcessPool:
                        pools[slot], outcome = new_pool(), Failure("Its process died, perhaps for lack of memory.")
                    start(slot)
                    yield job, outcome if isinstance(outcome, Failure) else read_record(outcome)
        finally:
            for pool in pools:
                pool.shutdown(kill_workers=True)


@dataclass(frozen=True)
class Cluster:
    """Workers need radarbench and the data, but no shared folder of runs. Dask repeats a lost worker's job."""

    address: str

    def run(self, work: Work) -> Outcomes:
        distributed = extra("distributed", "cluster")
        try:
            client = distributed.Client(self.address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {self.address}: no Dask scheduler answers there ({error}).") from error
        with client:
            jobs = {
                client.submit(as_bundle, order, job.device, key=f"run-{order.sweep}{job.key}", priority=-number): job
                for number, (job, order) in enumerate(work)
            }
            for future in distributed.as_completed(list(jobs), loop=client.loop):
                job, outcome = jobs.pop(future), attempted(future.result)
                future.release()
                trust.remember(job.choice)
                yield job, outcome if isinstance(outcome, Failure) else attempted(partial(received, outcome, job))
