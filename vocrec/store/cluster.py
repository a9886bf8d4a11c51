"""`executor=dask`: its settings, and the cluster that they start or join."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from vocrec.errors import InputError, require
from vocrec.store.executor import Crew
from vocrec.store.remote import RemoteCrew
from vocrec.units import setting_bytes

if TYPE_CHECKING:
    from distributed import Client

LOOPBACK = "127.0.0.1"
TLS = "vocrec.store.tls"
#: Ctrl-C reaches workers on this machine too, and it is for the run to stop them.
DEAF = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
#: As it comes, each of Dask's processes spends 6% of a core on watching itself.
UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.system-monitor.gil.enabled": False,
}
OF_JOBS = ("cores", "memory", "walltime", "directives")


@dataclass(frozen=True)
class Dask:
    workers: int | None = None
    address: str | None = None
    interface: str | None = None
    patience: float = 3600
    slurm: bool = False
    cores: int | None = None
    memory: str | None = None
    walltime: str | None = None
    directives: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("workers", "cores", "patience"):
            value = getattr(self, name)
            require(value is None or value >= 1, f"{name} must be at least 1")
        require(
            not self.address or re.fullmatch(r"((tcp|tls)://)?[^/]+:\d+", self.address),
            f"address={self.address} should be like tcp://HOST:8786",
        )
        given = [name for name, value in vars(self).items() if value]
        for name in given:
            require(
                not self.address or name in ("address", "patience"),
                f"{name} has no effect with executor.address, whose workers are running already.",
            )
            require(self.slurm or name not in OF_JOBS, f"{name} needs executor.slurm=true.")
        needed = "workers", "cores", "memory", "walltime", "interface"
        missing = [name for name in needed if name not in given]
        require(
            not (self.slurm and missing),
            f"slurm needs {', '.join(f'executor.{name}' for name in missing)}.",
        )
        known = psutil.net_if_addrs()
        require(
            not self.interface or self.interface in known,
            f"interface={self.interface} is not here. Choose from: {', '.join(known)}",
        )
        if self.memory:
            setting_bytes("memory", self.memory)

    @contextmanager
    def crew(self, workdir: Path, threads: int) -> Iterator[Crew]:
        """Nothing starts until there is a task."""
        require(
            all(map(find_spec, ("distributed", "dask_jobqueue", "cryptography"))),
            "executor=dask needs the extra vocrec[cluster]. In vocrec's folder, run "
            "`pip install '.[cluster]'` or `make cluster`.",
        )
        with ExitStack() as stack:
            workers = self.workers or threads
            slots = None if self.address else workers * (self.cores or 1)
            is_here = not (self.address or self.slurm)
            memory = psutil.virtual_memory().total / 2 if is_here else math.inf
            connect = partial(self._client, stack, workdir, workers)
            yield RemoteCrew(connect, slots, memory, self.patience)

    def _client(self, stack: ExitStack, workdir: Path, workers: int) -> Client:
        import dask  # an extra
        from distributed import Client
        from distributed.utils import silence_logging_cmgr

        from vocrec.store import tls

        tls.dask_setup()
        stack.enter_context(dask.config.set(UNWATCHED))
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL))  # failures are worded here
        try:
            cluster = self.address or stack.enter_context(self._cluster(workdir, workers))
            return stack.enter_context(Client(cluster, set_as_default=False))
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(
                f"executor=dask could not start or reach its cluster: {error}"
            ) from error

    def _cluster(self, workdir: Path, workers: int) -> Any:
        """Whoever can connect to Dask can run code, so it takes a key that is made for this run."""
        where = {"interface": self.interface} if self.interface else {"host": LOOPBACK}
        scheduler = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
        usual = {"n_workers": workers, "security": True, "silence_logs": logging.CRITICAL, **where}
        if not self.slurm:
            from distributed import LocalCluster

            # Near a limit, a worker would pause until it had spilled results, and it holds none.
            return LocalCluster(
                threads_per_worker=1,
                memory_limit=0,
                preload=[TLS, DEAF],
                scheduler_kwargs=scheduler,
                **usual,
            )
        from dask_jobqueue import SLURMCluster

        folder = (workdir / "cluster").absolute()
        folder.mkdir(parents=True, exist_ok=True)
        return SLURMCluster(
            **usual | {"n_workers": workers * (self.cores or 1)},
            cores=self.cores,
            processes=self.cores,
            memory=self.memory,
            walltime=self.walltime,
            job_extra_directives=list(self.directives) or None,
            worker_extra_args=[
                "--memory-limit=0",
                "--no-dashboard",
                f"--dashboard-address={LOOPBACK}:0",  # it serves pages even without a dashboard
                f"--preload={TLS}",
                f"--preload-nanny={TLS}",
            ],
            scheduler_options=scheduler,
            log_directory=str(folder),
            shared_temp_directory=str(folder),
        )
