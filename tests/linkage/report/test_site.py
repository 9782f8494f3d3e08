"""The report's page, files and calls."""

import pytest

from linkage import tasks
from linkage.actions import runs
from linkage.review import actions as review
from linkage.synthetic import write_set
from tests.linkage.review.queues import add_reviewer, answer
from tests.pprl_site.browsing import Visitor
from tests.world import signed_in, with_token

pytestmark = pytest.mark.usefixtures("database_beside_playwright")


@pytest.fixture(scope="module")
def people_files(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("people"), rows=[900, 900], overlap=0.6, noise=3)


def test_the_report_is_only_for_those_who_may_read_the_summary(world):
    run = world.set_up(summary_for=[world.south.member.custodian]).finish()
    for member, is_given in ((world.north.member, False), (world.south.member, True), (world.coordinator, True)):
        for name in ("report:page", "report:printable", "report:json"):
            assert signed_in(member).get(world.url(name, run.pk)).status_code == (200 if is_given else 302)
        for name, query in (("report", {}), ("printable_report", {}), ("report_target", {"false_per_1000": 50})):
            assert (with_token(member).get(world.url(f"api:{name}", run.pk), query).status_code == 200) is is_given
    assert [actor for actor, _ in world.audited("summary.read")] == ["south@example.org", "corin@example.org"]


def test_the_page_the_files_and_the_calls_agree_and_show_the_audit_as_it_goes(world):
    run = world.set_up(review="single").finish()
    pages, calls = signed_in(world.coordinator), with_token(world.coordinator)
    assert calls.get(world.url("api:report", run.pk)).json()["audit"] is None
    review.open_sample(30, by=world.coordinator)
    answer(add_reviewer(world, "ada"), *["same"] * 20)

    report = calls.get(world.url("api:report", run.pk)).json()
    assert report == pages.get(world.url("report:json", run.pk)).json()
    assert report["names"] == ["North", "South"]
    assert report["audit"]["reviewed"] > 0
    printable = pages.get(world.url("report:printable", run.pk))
    assert printable["Content-Disposition"] == 'attachment; filename="run-1-report.html"'
    assert printable.text == calls.get(world.url("api:printable_report", run.pk)).text
    for text in (printable.text, pages.get(world.url("report:page", run.pk)).text):
        assert report["verdict"]["sentences"][0] in text
        assert "Measured by the audit sample" in text


def test_a_target_that_is_bad_out_of_reach_or_against_the_set_up_changes_nothing(world):
    run = world.finish()
    pages, calls = signed_in(world.coordinator), with_token(world.coordinator)
    page, call = world.url("report:page", run.pk), world.url("api:report_target", run.pk)
    for bad in ("-1", "nan", "inf", "five"):
        assert "errorlist" in pages.get(page, {"target": bad}).text
        assert calls.get(call, {"false_per_1000": bad}).status_code == 400
    assert "No threshold is expected to reach that" in pages.get(page, {"target": 0}).text
    assert calls.get(call, {"false_per_1000": 0}).json()["error"]["code"] == "out_of_reach"
    assert "change the set-up" in pages.get(page, {"target": 5}).text
    for sent, refusal in (("0.8", "The set-up fixes the rule"), ("high", "must be a number")):
        assert refusal in pages.post(world.url("report:threshold", run.pk), {"probability": sent}, follow=True).text
    assert not world.audited("review.threshold_chosen")


def test_a_coordinator_aims_for_a_target_and_the_next_run_meets_it(browser, live_server, world):
    first = world.set_up(doubtful="chosen").finish()
    corin, session = Visitor(browser, set()), signed_in(world.coordinator).cookies["sessionid"].value
    corin.page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    corin.page.goto(live_server.url + first.get_absolute_url())
    corin.look("summary")
    corin.press("Open the quality report")
    corin.fill({"Most false links per 1,000": "4"})
    corin.press("Find the threshold")
    corin.look("target")
    found = with_token(world.coordinator).get(world.url("api:report_target", first.pk), {"false_per_1000": 4}).json()
    corin.press(f"Use {100 * found['probability']:g}% from the next run")
    corin.see("The next run will link the pairs above")

    second = runs.start_run(by=world.coordinator)
    tasks.work()
    second.refresh_from_db()
    assert second.summary["threshold"] == found["probability"]
    assert second.summary["links"] == found["links"] < first.summary["links"]
    assert second.summary["estimated"]["false_per_1000"] <= 4 < first.summary["estimated"]["false_per_1000"]
