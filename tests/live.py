"""The real site and worker, and real PostgreSQL and Redis, as processes of the test on this machine."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from pprl_site.processes import WORKER

ROOT = Path(__file__).parent.parent
PASSPHRASE = "quince harbour mitten saddle"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(found, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(0.1)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(command, log, ready, **options):
    """Until the block ends, and then stopped as Ctrl-C would."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        wait_for(lambda: process.poll() is not None or ready in log.read_text())
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)


def serve_command(port):
    return [sys.executable, ROOT / "manage.py", "serve", f"--port={port}"]


def site_environment(folder, **variables):
    own = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL")
    }
    return own | {"VEILMATCH_DATA": str(folder / "data"), **variables}


@dataclass
class Site:
    port: int
    data: Path
    log: Path
    process: subprocess.Popen
    variables: dict = field(default_factory=dict)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def first_link(self):
        return re.search(r"http://\S+/join/\w+/", self.log.read_text())[0]

    def link_for(self, role):
        """On a demo."""
        return re.search(rf"{role} +(http://\S+)", self.log.read_text())[1]


class PageClient:
    """Someone at the site's pages, without a browser."""

    def __init__(self):
        self.opener = build_opener(HTTPCookieProcessor())

    def read(self, url, data=None):
        with self.opener.open(url, data) as response:
            self.url = response.url
            return response.read().decode()

    def submit(self, url, action="", **fields):
        token = re.search('name="csrfmiddlewaretoken" value="(.*?)"', self.read(url))[1]
        return self.read(url + action, urlencode({"csrfmiddlewaretoken": token, **fields}, doseq=True).encode())


@contextmanager
def running_demo(folder, **variables):
    """Its temporary folder is made inside `folder`."""
    port, log = free_port(), folder / "demo.log"
    command = [sys.executable, "-m", "pprl_site.demo", f"--port={port}"]
    with _running(command, log, "Ctrl-C", cwd=ROOT, env=os.environ | {"TMPDIR": str(folder), **variables}) as process:
        yield Site(port, next(folder.glob("veilmatch-demo-*")) / "site", log, process)


@contextmanager
def running_site(folder, *arguments, **variables):
    port, log = free_port(), folder / "site.log"
    with _running(
        [*serve_command(port), *arguments], log, "Ctrl-C", env=site_environment(folder, **variables)
    ) as process:
        yield Site(port, folder / "data", log, process, variables)


@contextmanager
def running_worker(folder, **variables):
    """As on another machine: it has a data folder of its own."""
    folder.mkdir()
    command = [sys.executable, "-m", *WORKER.split()]
    with _running(command, folder / "worker.log", "", cwd=ROOT, env=site_environment(folder, **variables)):
        yield


def decrypted_files(folder, out, **variables):
    """Copies every file of the vault of the site in `folder` to `out`, in the clear."""
    out.mkdir(exist_ok=True)
    script = f"""
from pathlib import Path
from projects import vault
for file in StoredFile.objects.stored():
    Path({str(out)!r}, file.name.replace("/", " ")).write_bytes((vault.folder(file.project) / file.name).read_bytes())
"""
    command = [sys.executable, ROOT / "manage.py", "shell", "-c", script]
    subprocess.run(command, env=site_environment(folder, **variables), check=True, capture_output=True)
    return sorted(out.iterdir())


@contextmanager
def running_redis(folder, port=None):
    """Its append-only file keeps every write."""
    program, port = shutil.which("redis-server") or pytest.skip("Redis is not installed"), port or free_port()
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--appendonly", "yes", "--dir", folder]
    with _running(command, folder / "redis.log", "Ready to accept connections"):
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def running_postgresql(log):
    """Its log keeps every statement, with its values."""
    with postgresql(log, "--log_statement=all") as (url, running), running():
        yield url


@contextmanager
def postgresql(log, *options):
    """A new cluster's address, and a way to run its server."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs, port = Path(found or pytest.skip("PostgreSQL is not installed")).resolve().parent, free_port()
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [programs / "initdb", "-D", folder, "--username=test", "--auth=trust", "--no-sync", "--encoding=UTF8"]
        subprocess.run([*create, "--no-locale"], check=True, capture_output=True, user=user, cwd=folder)
        start = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", folder, "-F"]
        running = partial(_running, [*start, *options], log, "ready to accept connections", user=user, cwd=folder)
        yield f"postgres://test@127.0.0.1:{port}/postgres", running


def encoder(folder, *arguments, token="", passphrase=PASSPHRASE):
    """Run the real command in a custodian's folder, and return what it printed."""
    variables = {"PYTHONPATH": str(ROOT), "VEILMATCH_PASSPHRASE": passphrase, "VEILMATCH_TOKEN": token}
    command = [sys.executable, "-m", "encoding.encoder", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def safety_code(printed):
    return re.search("Safety code: (.*)", printed)[1]
