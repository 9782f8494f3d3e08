"""An unchanged anonlink-client against the real site and worker. The answers must be the real anonlink's."""

import json
import os
import re
import subprocess
from itertools import count

import numpy as np
import pytest

from tests import peers
from tests.live import PageClient, running_site
from tests.world import PASSWORD

THRESHOLD = 0.68  # low enough that records compete for partners


class Anonlink:
    def __init__(self, process, folder):
        self.process, self.folder, self.names = process, folder, count()

    def says(self, *words):
        print(json.dumps([*map(str, words)]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def gives(self, *words):
        out = self.folder / f"{next(self.names)}.json"
        messages, error = self.says(*words, "--output", out)
        assert not error, messages
        return json.loads(out.read_text())


@pytest.fixture(scope="module")
def anonlink(tmp_path_factory):
    command, pipe = [peers.program("python"), peers.HERE / "use_anonlink_client.py"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | {"no_proxy": "*"}) as process:
        yield Anonlink(process, tmp_path_factory.mktemp("client"))


@pytest.fixture(scope="module")
def site(anonlink, tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("site"), "--workers=1", VEILMATCH_ANONLINK="true") as site:
        yield site


@pytest.fixture(scope="module")
def owner(site):
    owner = PageClient()
    owner.submit(site.first_link, name="Ines", email="ines@example.org", password=PASSWORD, password_again=PASSWORD)
    owner.address = re.search(r"http://\S+/anonlink/[0-9a-f]{48}", owner.submit(f"{site.url}/account/anonlink/"))[0]
    return owner


@pytest.fixture(scope="module")
def hashed(anonlink, people_files):
    """The schema, and for three parties the CLKs that the client makes and blocks of a few bits of each."""
    columns = people_files[0].read_text().splitlines()[0].split(",")
    hashing = {"comparison": {"type": "ngram", "n": 2}, "strategy": {"bitsPerFeature": 50}}
    features = [{"identifier": name, "format": {"type": "string"}, "hashing": hashing} for name in columns]
    features[0] = {"identifier": columns[0], "ignored": True}
    schema, parties = anonlink.folder / "schema.json", []
    schema.write_text(
        json.dumps({"version": 3, "clkConfig": {"l": 1024, "kdf": {"type": "HKDF"}}, "features": features})
    )
    for file in people_files:
        clks, blocks = (anonlink.folder / f"{file.stem}-{kind}.json" for kind in ("clks", "blocks"))
        assert anonlink.says("hash", file, "a shared secret", schema, clks)[1] == ""
        texts = json.loads(clks.read_text())["clks"]
        ids = {str(row): [f"{at}{text[at]}" for at in range(3)] for row, text in enumerate(texts) if row % 9}
        blocks.write_text(json.dumps({"blocks": ids, "meta": {"source": {"clk_count": [len(texts)]}}}))
        parties.append({"clks": clks, "blocks": blocks, "texts": texts, "ids": ids})
    return schema, parties


@pytest.fixture(scope="module")
def expected(hashed):
    files, blocks = ([party[name] for party in hashed[1]] for name in ("texts", "ids"))
    cases = {"two": {"files": files[:2]}, "three": {"files": files}, "blocked": {"files": files, "blocks": blocks}}
    answers = peers.ask("link_with_anonlink.py", [case | {"threshold": THRESHOLD} for case in cases.values()])
    assert len(answers[0]["pairs"]) > len(answers[0]["groups"]) > 20
    assert answers[1]["groups"] != answers[2]["groups"] != []
    return dict(zip(cases, answers, strict=True))


@pytest.fixture
def link(anonlink, site, owner, hashed):
    """The run is made first, and the parties upload last to first, through the address that holds no secret."""

    def link(result_type, parties, blocked=False):
        options = ["--schema", hashed[0], "--type", result_type, "--parties", parties, *["--blocked"] * blocked]
        made = anonlink.gives("create-project", "--server", owner.address, "--name", "Falls", *options)
        project = ["--server", f"{site.url}/anonlink", "--project", made["project_id"]]
        run = anonlink.gives("create", *project, "--apikey", made["result_token"], "--threshold", THRESHOLD)["run_id"]
        receipts = []
        for token, party in reversed([*zip(made["update_tokens"], hashed[1], strict=False)]):
            files = [party["clks"], *["--blocks", party["blocks"]] * blocked]
            receipts.insert(0, anonlink.gives("upload", *project, "--apikey", token, *files)["receipt_token"])
        return project, run, made["result_token"], receipts

    return link


def fetch(anonlink, project, run, token):
    return anonlink.gives("results", *project, "--run", run, "--apikey", token, "--watch")


@pytest.mark.parametrize("case", ["three", "blocked"])
def test_groups_are_anonlinks(anonlink, link, expected, case):
    project, run, token, _ = link("groups", 3, blocked=case == "blocked")
    assert fetch(anonlink, project, run, token) == {"groups": expected[case]["groups"]}


def test_permutations_bring_anonlinks_pairs_together(anonlink, link, expected):
    project, run, token, receipts = link("permutations", 2)
    first, second = (fetch(anonlink, project, run, receipt) for receipt in receipts)
    mask = fetch(anonlink, project, run, token)["mask"]
    assert (set(first), first["rows"], second["rows"], len(mask)) == ({"permutation", "rows"}, 100, 100, 100)
    places = zip(*(np.argsort(each["permutation"]).tolist() for each in (first, second)), mask, strict=False)
    assert sorted([[0, a], [1, b]] for a, b, matched in places if matched) == expected["two"]["groups"]


def test_scores_are_anonlinks_and_go_with_their_run_and_project(anonlink, site, owner, link, expected):
    project, run, token, _ = link("similarity_scores", 2)
    assert fetch(anonlink, project, run, token) == {"similarity_scores": expected["two"]["pairs"]}
    assert anonlink.gives("status", "--server", owner.address)["rate"] > 0
    assert project[-1] in owner.read(site.url)

    assert "Run deleted" in anonlink.says("delete", *project, "--run", run, "--apikey", token)[0]
    assert "403" in anonlink.says("results", *project, "--run", run, "--apikey", token)[1]
    assert "Project deleted" in anonlink.says("delete-project", *project, "--apikey", token)[0]
    assert project[-1] not in owner.read(site.url)
    assert "ERROR" not in site.log.read_text()
