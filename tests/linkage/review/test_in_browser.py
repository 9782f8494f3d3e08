"""Review in Chromium, with each page checked for accessibility."""

import re

import pytest
from playwright.sync_api import expect

from linkage.review import actions
from linkage.review.models import Answer
from tests.linkage.review.queues import EVIDENCE, answer, enqueue, states
from tests.pprl_site.browsing import DESKTOP, Visitor
from tests.world import signed_in

WIDE = EVIDENCE | {
    "columns": [*EVIDENCE["columns"], "house_number", "road", "phone"],
    "levels": [*EVIDENCE["levels"], "same", "similar", "missing"],
}
pytestmark = pytest.mark.usefixtures("database_beside_playwright")


def visit(browser, site, member):
    visitor, session = Visitor(browser, set()), signed_in(member).cookies["sessionid"].value
    visitor.page.context.add_cookies([{"name": "sessionid", "value": session, "url": site.url}])
    visitor.page.goto(site.url + member.project.get_absolute_url())
    return visitor


def key(visitor, name, then):
    visitor.page.keyboard.press(name)
    expect(visitor.page).to_have_title(re.compile(then.pk.hex[:8]))
    expect(visitor.page.locator("h1")).to_be_focused()


def test_a_reviewer_decides_with_one_key_or_one_click(browser, live_server, world, ada):
    pairs = enqueue(world, ["N1-S1", "N1-S2", "N2-S1", "N3-S3", "N4-S4", "N5-S5"], WIDE)
    reviewer = visit(browser, live_server, ada)
    reviewer.press("Review pairs")
    reviewer.look("start")
    reviewer.press("Start reviewing")
    reviewer.see("Are these two records the same person?")
    reviewer.checked.clear()
    reviewer.look("rivals")
    page = reviewer.page
    page.set_viewport_size(DESKTOP)
    page.reload()

    for name, then in (("n", 1), ("u", 0), ("Y", 3)):
        key(reviewer, name, pairs[then])
    assert states(*pairs) == "decided+ implied- implied- open open open"
    page.keyboard.press("t")
    page.keyboard.type("yes? no, unsure")
    page.keyboard.press("Enter")
    key(reviewer, "s", pairs[4])
    assert Answer.objects.values_list("verdict", "note").last() == ("skip", "yes? no, unsure")

    page.get_by_label("Answer with single keys").uncheck()
    page.keyboard.press("y")
    page.get_by_role("button", name="No, different").click()
    reviewer.see(str(pairs[5]))
    expect(page.get_by_label("Answer with single keys")).not_to_be_checked()
    page.get_by_role("button", name="Yes, the same").click()
    reviewer.see("No pair is waiting for you")
    reviewer.look("done")
    reviewer.press("Look again at the 1 that you skipped")
    assert (actions.held_pair(ada), states(*pairs[3:])) == (pairs[3], "open decided- decided+")

    ada.user.end_sessions()
    page.get_by_role("button", name="Yes, the same").click()
    expect(page).to_have_url(re.compile("/account/.*next="))


def test_a_coordinator_settles_disagreements_and_contradictions(browser, live_server, world, ada, ben):
    world.set_up(review="double", disclosable=["surname"], disclosure_budget=10).finish()
    world.project.pairs.update(rank=None)
    pairs = enqueue(world, ["N1-S1", "N1-S2", "N3-S3"])
    for reviewer, verdict in ((ada, "same"), (ben, "different")):
        answer(reviewer, "disclose", "disclose", verdict, note="Perhaps twins")
    for reviewer in (ada, ben):
        actions.record_disclosed({pair.pk: True for pair in pairs[:2]}, by=reviewer)

    coordinator = visit(browser, live_server, world.coordinator)
    coordinator.press("Settle them")
    coordinator.see("Decisions that cannot all be right")
    coordinator.look()
    coordinator.press("Different people", "Same person")
    coordinator.see("There is no disagreement or contradiction")
    assert states(*pairs) == "decided- decided+ decided+"

    coordinator.press("Back to the review", "Audit the latest run")
    coordinator.see("agreed on 67% of 3 pairs")
    coordinator.look()
    coordinator.press("Every answer, with its note")
    coordinator.look()
