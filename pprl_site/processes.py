"""The site's processes, started, watched and stopped as one."""

import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Self

from django.conf import settings

CELERY = "celery --app pprl_site.celery --quiet"
WORKER = f"{CELERY} worker --without-gossip --without-mingle --without-heartbeat"
# One process, so that without Redis the sign-in limits are still counted in one place.
SITE = "granian pprl_site.wsgi:application --interface wsgi --workers 1 --blocking-threads 16 --log-level error"
GRACE_SECONDS = 3

logger = logging.getLogger(__name__)


class StoppedError(Exception):
    """A process ended by itself, so starting it again would not help."""


class Processes:
    def __init__(self, commands: dict[str, list[str]]) -> None:
        """Each command is a Python module and its arguments."""
        self._commands = commands
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        for name in self._commands:
            self._start(name)
        return self

    def watch(self) -> None:
        """Pause briefly, then replace any process that was killed, as one that runs out of memory is."""
        time.sleep(0.2)
        for name, process in self._running.items():
            if (status := process.poll()) is None:
                continue
            if status >= 0:
                raise StoppedError(f"The {name} stopped with status {status}. Its messages are above.")
            logger.warning("The %s was killed by signal %s. Starting it again.", name, -status)
            _kill(process)
            self._start(name)

    def __exit__(self, *error: object) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        try:
            for process in self._running.values():
                process.terminate()
            for process in self._running.values():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(deadline - time.monotonic())
        finally:
            # A step that is cut off here is taken up again when its lease lapses.
            for process in self._running.values():
                _kill(process)

    def _start(self, name: str) -> None:
        command = [sys.executable, "-m", *self._commands[name]]
        # In a session of its own, so that its children can be stopped with it.
        self._running[name] = subprocess.Popen(command, cwd=settings.BASE_DIR, start_new_session=True)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
