"""The demo, and the API's worked script, which runs against it."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError

import pytest
from django.test import Client

from pprl_site.demo import story, urls
from tests.live import ROOT, PageClient, encoder, running_demo, site_environment


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    real_site = {"VEILMATCH_DATA": str(folder / "real"), "DATABASE_URL": f"sqlite:///{folder}/real.sqlite3"}
    with running_demo(folder, **real_site) as site:
        yield site
    assert (site.process.returncode, [path.name for path in folder.iterdir()]) == (0, [site.log.name])


def enter(demo, role):
    """The person, and the address of each of their projects."""
    person = PageClient()
    found = re.findall('href="(/projects/[-0-9a-f]{36}/)">(.*?)<', person.read(demo.link_for(role)))
    return person, {name: demo.url + path for path, name in found}


def token(person, url, *scopes):
    return re.search("[0-9a-f]{48}", person.submit(f"{url}tokens/", name="job", days=1, scopes=scopes))[0]


def test_each_link_signs_in_its_role_to_a_finished_and_a_half_done_project(demo):
    for role, finished, half_done in (
        ("coordinator", "Every file is in", "Waiting for Northfield Hospital to upload"),
        ("custodian", "Get your results", "Encode and upload"),
        ("reviewer", "Review pairs", "Waiting for Northfield Hospital to upload"),
    ):
        person, projects = enter(demo, role)
        assert finished in person.read(projects["Falls after discharge"])
        assert half_done in person.read(projects["Cancer care pathways"])
    analyst, projects = enter(demo, "analyst")
    assert "Waiting for Northfield Hospital to approve" in analyst.read(projects["Falls after discharge"])
    with pytest.raises(HTTPError, match="404"):
        PageClient().read(demo.link_for("custodian").replace("/demo/2:", "/demo/1:"))


def test_the_custodians_files_turn_the_results_into_person_ids(demo, tmp_path):
    person, projects = enter(demo, "custodian")
    job = token(person, projects["Falls after discharge"], "results")
    encoder(tmp_path, "download", "--site", demo.url, "--out", "results", token=job)
    desk = Path(re.search("key files are in (.*)", demo.log.read_text())[1], "northfield-hospital")
    files = ("results", desk / "data.csv", "--key", desk / "falls-after-discharge.key", "--out", "ids.csv")
    encoder(tmp_path, "results", *files, passphrase=story.PASSPHRASE)
    with (tmp_path / "ids.csv").open(encoding="utf-8-sig") as ids:
        assert sum(bool(row["person_id"]) for row in csv.DictReader(ids)) == 4000


def test_the_worked_script_creates_a_project_and_links_one(demo):
    script = re.search("```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]

    def run(secret, *arguments):
        variables = os.environ | {"VEILMATCH_SITE": demo.url, "VEILMATCH_TOKEN": secret}
        return subprocess.run([sys.executable, "-c", script, *arguments], env=variables, capture_output=True, text=True)

    person, projects = enter(demo, "coordinator")
    account = token(person, f"{demo.url}/account/", "create_projects")
    created = run(account, "create", "Asthma", "West=w@example.org", "East=e@example.org")
    secret, *invitations = re.findall(": (.*)", created.stdout)
    assert ["Asthma" in PageClient().read(link) for link in invitations] == [True, True], created.stderr
    assert "Westmere Ethics Committee" in person.read(enter(demo, "coordinator")[1]["Asthma"] + "set-up/")
    assert "Still to sign: West and East" in run(secret, "link").stderr

    linked = run(token(person, projects["Falls after discharge"], "read", "runs"), "link")
    assert re.fullmatch(r"Run 3: \d{4} links, precision about \S+%\n", linked.stdout), linked.stderr


def test_a_real_site_has_no_such_links(world, settings):
    settings.ROOT_URLCONF = "pprl_site.demo.urls"
    link = urls.sign_in_link(world.coordinator.user)
    assert Client().get(link, headers={"Host": "localhost"})["Location"] == "/"
    settings.ROOT_URLCONF = "pprl_site.urls"
    assert Client().get(link).status_code == 404


def test_the_demos_settings_refuse_a_real_sites_data(tmp_path):
    check = [sys.executable, ROOT / "manage.py", "check", "--settings=pprl_site.demo.settings"]
    done = subprocess.run(check, env=site_environment(tmp_path), capture_output=True, text=True)
    assert (done.returncode, "only on the data that `make demo` makes" in done.stderr) == (1, True)
