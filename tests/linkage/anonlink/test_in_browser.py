"""An Anonlink project from start to end without the client, in Chromium, with each page checked for accessibility."""

import json
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from linkage import tasks
from projects.models import StoredFile
from tests.linkage.anonlink.parties import SCHEMA, tables, texts
from tests.pprl_site.browsing import Visitor
from tests.world import signed_in

pytestmark = pytest.mark.usefixtures("database_beside_playwright")


def choose(visitor, label, content):
    text = content if isinstance(content, str) else json.dumps(content)
    file = {"name": "file.json", "mimeType": "application/json", "buffer": text.encode("utf-8-sig")}
    visitor.page.get_by_label(label, exact=True).set_input_files(file)


def download(visitor, name):
    with visitor.page.expect_download() as started:
        visitor.activate(name)
    return Path(started.value.path()).read_text()


def test_an_owner_and_two_parties_link_in_the_pages_alone(browser, live_server, user, settings):
    settings.SITE_URL = live_server.url
    owner, party = (Visitor(browser, set()) for _ in range(2))
    session = signed_in(user).cookies["sessionid"].value
    owner.page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    owner.page.goto(live_server.url)
    owner.press("get a server address", "Make an address")
    owner.look()
    owner.press("Revoke it", "Projects", "create an Anonlink project")
    owner.look()
    owner.fill({"Name": "Falls cohort"})
    choose(owner, "Linkage schema", SCHEMA)
    owner.tick("Permutations and a mask")
    owner.tick("Those that share a block id")
    owner.press("Create the project")
    lost, second = owner.page.locator(".copy code", has_text="/party/").all_text_contents()
    owner.press("Go to the project", "Make a new link")
    owner.look()
    first = owner.page.locator(".copy code").first.text_content()
    assert party.page.goto(lost).status == 404
    owner.press("Go to the project")
    owner.fill({"Threshold": "0.45"})
    owner.press("Make a run")
    owner.see("waiting for CLKs")

    files = [texts(table) for table in tables(300, 200)]
    party.page.goto(first)
    choose(party, "File of CLKs", "name,born\nAda Quill,1980\n")
    expect(party.page.locator("#id_clks:invalid")).to_have_count(1)
    choose(party, "File of CLKs", {"clks": files[0]})
    party.press("Upload")
    party.see("the upload has no block ids")
    party.look("refused")
    choose(party, "File of CLKs", {"clks": files[0]})
    blocks = {"blocks": {row: [row % 2] for row in range(300)}, "meta": {"source": {"clk_count": [300]}}}
    choose(party, "File of blocks", blocks)
    party.press("Upload")
    receipts = [party.page.url]
    party.page.goto(second)
    choose(party, "File of CLKs", {"clknblocks": [[clk, row % 2] for row, clk in enumerate(files[1])]})
    party.press("Upload")
    receipts.append(party.page.url)

    tasks.work()
    owner.see("Estimated precision")
    owner.look()
    with owner.page.expect_navigation():
        owner.page.get_by_role("button", name="Make a run at").click()
    tasks.work()
    owner.see("Estimated precision")
    mask, orders = np.array(json.loads(download(owner, "Download the mask"))["mask"], bool), []
    for receipt in receipts:
        party.page.goto(receipt)
        orders.append(np.argsort(json.loads(download(party, "Download"))["permutation"])[:200][mask].tolist())
    assert (orders[0], sorted(orders[0])) == (orders[1], [*range(100)])
    party.look("receipt")

    owner.press("Delete this run and its result")
    owner.look()
    project = owner.page.url
    owner.press("Open the quality report")
    owner.look()
    assert "Falls cohort: quality report" in download(owner, "Download to print")
    owner.press("Create a full project")
    assert user.memberships.get().project.epochs.get().schema.takes_clks
    owner.press("Veilmatch")
    owner.look()
    owner.page.goto(project)
    owner.press("Delete this project")
    owner.look()
    owner.press("Delete the project")
    assert not StoredFile.objects.stored().exists()
