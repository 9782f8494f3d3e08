"""A site on PostgreSQL and Redis with two workers, any part of which can be killed and started again."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from resource import RLIM_INFINITY, RLIMIT_FSIZE, prlimit

from pprl_site.processes import CELERY, SITE, WORKER
from tests.live import ROOT, free_port, listening, postgresql, running_redis, wait_for

_WORKER = f"{WORKER} --include tests.faults.gate"


class Rig(ExitStack):
    """Sets this process's environment to the site's. `disk` is a small file system for its files, or None."""

    def __init__(self, folder, disk):
        super().__init__()
        self.folder, self.disk, self.gate, self.port = folder, disk, folder / "gate", free_port()
        self.url, self.processes = f"http://127.0.0.1:{self.port}", {}

    def __enter__(self):
        self.gate.mkdir()
        database, self._run_database = self.enter_context(postgresql(self.folder / "postgresql.log"))
        self._database, self._redis, self._redis_port = self.enter_context(ExitStack()), ExitStack(), free_port()
        self._postmaster = self._database.enter_context(self._run_database())
        os.environ.update(
            DJANGO_SETTINGS_MODULE="pprl_site.settings",
            DATABASE_URL=database,
            REDIS_URL=self.enter_context(self._redis).enter_context(running_redis(self.folder, self._redis_port)),
            VEILMATCH_DATA=str(self.folder / "data"),
            VEILMATCH_FILES=str((self.disk or self.folder) / "files"),
            VEILMATCH_SCRATCH=str((self.disk or self.folder) / "scratch"),
            VEILMATCH_URL=self.url,
            VEILMATCH_LEASE_SECONDS="3",
            FAULT_GATE=str(self.gate),
        )
        self.callback(lambda: [self._kill(pid) for pid in [*self.processes]])
        return self

    def start(self):
        for command in (f"{CELERY} beat", _WORKER, _WORKER):
            self._start(command)
        self.web = self._start(f"{SITE} --port {self.port}")
        wait_for(lambda: listening(self.port))

    def kill_worker(self, pid):
        self._start(self._kill(pid))

    def kill_web(self):
        command = self._kill(self.web)
        wait_for(lambda: not listening(self.port))
        self.web = self._start(command)

    @contextmanager
    def without_redis(self):
        """It comes back with nothing in it."""
        self._redis.close()
        for saved in self.folder.glob("appendonlydir/*"):
            saved.unlink()
        yield
        self._redis.enter_context(running_redis(self.folder, self._redis_port))

    @contextmanager
    def without_postgresql(self):
        """It stops as in a crash, and recovers from its log."""
        self._postmaster.send_signal(signal.SIGQUIT)
        self._postmaster.wait()
        self._database.close()
        yield
        self._postmaster = self._database.enter_context(self._run_database())

    @contextmanager
    def with_full_disk(self, pid):
        """Without a disk to fill, the kernel refuses this worker's writes instead."""
        if self.disk:
            with (filler := self.disk / "filler").open("wb", buffering=0) as file, suppress(OSError):
                while file.write(bytes(1 << 20)):
                    pass
            yield
            filler.unlink()
        else:
            prlimit(pid, RLIMIT_FSIZE, (0, RLIM_INFINITY))
            yield
            prlimit(pid, RLIMIT_FSIZE, (RLIM_INFINITY, RLIM_INFINITY))

    def dead(self):
        return [command for command, process in self.processes.values() if process.poll() is not None]

    def _start(self, command):
        with Path(self.folder, "site.log").open("a") as log:
            arguments = [sys.executable, "-m", *command.split()]
            process = subprocess.Popen(arguments, cwd=ROOT, stdout=log, stderr=log, start_new_session=True)
        self.processes[process.pid] = command, process
        return process.pid

    def _kill(self, pid):
        command, process = self.processes.pop(pid)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        process.wait()
        return command
