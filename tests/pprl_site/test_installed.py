"""The wheel, unpacked away from the checkout, as pip would install it."""

import json
import os
import subprocess
import sys
from importlib.metadata import Distribution
from urllib.request import urlopen

import pytest

from tests.live import ROOT, Site, _running, free_port, site_environment


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    options = ["--no-deps", "--no-build-isolation", "--disable-pip-version-check", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True, capture_output=True)
    return folder


def test_it_declares_the_requirements_and_carries_the_encoder(installed):
    required = Distribution.at(next(installed.glob("veilmatch-*.dist-info"))).requires
    assert len(required) == len((ROOT / "requirements.txt").read_text().split())
    assert len([*installed.glob("pprl_site/dist/veilmatch_encoder-*.whl")]) == 1


def test_it_rehearses_and_serves_from_any_folder_with_its_data_at_home(installed, tmp_path, people_files):
    environment = site_environment(tmp_path, PYTHONPATH=str(installed), HOME=str(tmp_path))
    environment = {
        name: value for name, value in environment.items() if name not in ("VEILMATCH_DATA", "XDG_DATA_HOME")
    }
    command, where = installed / "bin/veilmatch", {"cwd": tmp_path, "env": environment}
    files = {path for path in installed.rglob("*") if "__pycache__" not in path.parts}

    subprocess.run([command, "rehearse", *map(os.fspath, people_files[:2]), "--out", "out"], check=True, **where)
    assert json.loads((tmp_path / "out/report.json").read_text())["links"] > 0
    assert "<svg" in (tmp_path / "out/report.html").read_text()

    port, log = free_port(), tmp_path / "site.log"
    with _running([command, f"--port={port}", "--workers=1"], log, "Ctrl-C", **where) as process:
        site = Site(port, tmp_path, log, process)
        assert b"Create account" in urlopen(site.first_link).read()
        assert b"--accent" in urlopen(f"{site.url}/static/site.css").read()
    assert len([*tmp_path.rglob("veilmatch/site.sqlite3")]) == 1
    assert {path for path in installed.rglob("*") if "__pycache__" not in path.parts} == files
