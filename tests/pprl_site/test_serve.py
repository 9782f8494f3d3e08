import os
import signal
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module
from urllib.request import urlopen

from pprl_site import celery
from pprl_site.secret_key import stored_secret_key
from tests.live import listening, running_site, serve_command, site_environment, wait_for


def all_processes():
    """The parent and the command of each live process, by its id."""
    rows = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True).splitlines()
    columns = (row.split(maxsplit=3) for row in rows)
    return {int(pid): (int(parent), command) for pid, parent, state, command in columns if "Z" not in state}


def processes(site):
    """The commands of the site's children and grandchildren."""
    table = all_processes()
    family = {site.process.pid} | {pid for pid, (parent, _) in table.items() if parent == site.process.pid}
    return {pid: command for pid, (parent, command) in table.items() if parent in family}


def workers(site):
    return [pid for pid, command in processes(site).items() if " --quiet worker " in command]


def test_it_starts_from_nothing_replaces_a_killed_worker_and_ctrl_c_stops_every_process(tmp_path):
    with running_site(tmp_path) as site:
        assert b"Create account" in urlopen(site.first_link).read()
        assert b"--accent" in urlopen(f"{site.url}/static/site.css").read()
        killed = wait_for(lambda: workers(site))[0]
        os.kill(killed, signal.SIGKILL)
        assert wait_for(lambda: len(set(workers(site)) - {killed}) == 2)
        assert site.data.stat().st_mode & 0o077 == 0
        started = processes(site)
    assert site.process.returncode == 0
    assert wait_for(lambda: not listening(site.port) and not started.keys() & all_processes().keys())
    assert "Traceback" not in site.log.read_text()


def test_the_queue_is_made_ahead_of_the_workers_and_pruned_of_delivered_messages(settings):
    def rows(query):
        with closing(sqlite3.connect(settings.QUEUE_FILE)) as queue:
            return queue.execute(query).fetchall()

    celery.create_queue()
    assert rows("SELECT name FROM kombu_queue") == [("celery",)]
    celery.app.control.purge()
    for _ in range(2):
        celery.app.send_task("linkage.work")
    with celery.app.connection_for_read() as connection:
        connection.default_channel.basic_get("celery", no_ack=True)
    celery.prune_queue()
    assert rows("SELECT visible FROM kombu_message") == [(1,)]


def test_a_taken_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = subprocess.run(serve_command(port), env=site_environment(tmp_path), capture_output=True, text=True)
    assert done.returncode == 1
    assert f"Cannot listen on 127.0.0.1, port {port}" in done.stderr
    assert "PORT=" in done.stderr


def test_the_secret_key_is_made_once_and_kept_private(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [key] = set(pool.map(stored_secret_key, [tmp_path / "key"] * 8))
    assert len(key) >= 50
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]


def test_a_worker_loads_every_task_that_is_scheduled():
    for module in celery.app.conf.include:
        import_module(module)
    loaded = {
        name
        for name, task in celery.app.tasks.items()
        if task.__module__ in [celery.__name__, *celery.app.conf.include]
    }
    assert {entry["task"] for entry in celery.app.conf.beat_schedule.values()} <= loaded
