"""Start the site and its workers, and stop them together."""

import os
import signal
import socket
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from pprl_site.celery import create_queue
from pprl_site.processes import CELERY, SITE, WORKER, Processes, StoppedError
from projects import actions
from projects.models import User


class Command(BaseCommand):
    help = "Bring the database up to date, then run the site and its workers until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--workers", type=int, default=2, help="how many steps of runs to work on at once (default: 2)"
        )

    def handle(self, *, host: str, port: int, workers: int, **options: Any) -> None:
        _check_free(host, port)
        local = "127.0.0.1" if host == "0.0.0.0" else host
        settings.SITE_URL = os.environ.setdefault("VEILMATCH_URL", f"http://{local}:{port}").rstrip("/")
        call_command("migrate", verbosity=0)
        create_queue()

        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        commands = {
            "site": [*SITE.split(), f"--host={host}", f"--port={port}"],
            "scheduler": [*CELERY.split(), "beat"],
            **{f"worker {number + 1}": WORKER.split() for number in range(workers)},
        }
        try:
            with suppress(KeyboardInterrupt), Processes(commands) as processes:
                while not _answers(local, port):
                    processes.watch()
                self.announce()
                while True:
                    processes.watch()
        except StoppedError as error:
            raise CommandError(error) from None

    def announce(self) -> None:
        self.stdout.write(f"Veilmatch is running at {settings.SITE_URL}/ with its data in {settings.DATA_DIR}")
        if os.geteuid() == 0:
            self.stdout.write("It is running as root. For real data, use an ordinary user.")
        if not User.objects.exists():
            self.stdout.write(f"Create the first account with this one-time link:\n\n    {actions.invite_to_site()}\n")
        self.stdout.write("\nCtrl-C stops the site and its workers.")
        self.stdout.flush()


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error}.\n"
            "Stop the program that is using it, or choose another port with --port 8080 (make run PORT=8080)."
        ) from None


def _answers(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
