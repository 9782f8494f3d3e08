import re
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from encoding.actions import schemas
from linkage.actions import runs
from projects import access, actions
from projects.errors import RefusedError
from tests.world import FIELDS, World, signed_in

TODAY = timezone.localdate()


def latest(world):
    return world.project.setups.latest()


def end(world):
    world.project.setups.filter(pk=latest(world).pk).update(end_date=TODAY - timedelta(days=1))


def hash_on(page):
    return re.search('name="hash" value="(\\w+)"', page.text)[1]


def test_a_sign_off_records_who_agreed_to_which_version(world):
    setup = latest(world)
    assert setup.signed_off
    details = {"custodian": "North", "version": setup.number, "hash": setup.hash}
    assert world.audited("setup.signed")[0] == ("north@example.org", details)


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.set_up(purpose="Marketing."),
        lambda world: world.set_up(legal_basis="Consent."),
        lambda world: world.set_up(ethics_reference="REC 27/0042"),
        lambda world: world.set_up(end_date=TODAY),
        lambda world: world.set_up(results_for=[]),
        lambda world: world.set_up(summary_for=[world.north.member.custodian]),
        lambda world: world.add("East"),
        lambda world: actions.remove_custodian(world.south.member.custodian, by=world.coordinator),
        lambda world: actions.record_schema(9, {"Rarity limit": "0.3"}, by=world.coordinator),
    ],
)
def test_any_change_voids_the_sign_offs(world, change):
    before = latest(world)
    change(world)
    assert (latest(world).number, latest(world).signed) == (before.number + 1, {})
    assert world.audited("setup.changed")[-1][1]["voided"] == 2
    assert world.project.setups.get(pk=before.pk).hash == before.hash
    with pytest.raises(RefusedError, match="Still to sign: North"):
        access.check_signed_off(world.project)


def test_changing_it_back_does_not_revive_them(world):
    world.set_up(purpose="Marketing.").set_up()
    assert not latest(world).signed_off


def test_they_outlast_what_changes_nothing_that_was_signed(world):
    with pytest.raises(RefusedError, match="Nothing has changed"):
        world.set_up()
    actions.record_schema(99, dict(latest(world).schema), by=world.coordinator)
    world.add_reviewer()
    actions.remove_member(world.north.member, by=world.coordinator)
    assert latest(world).signed_off


def test_a_version_that_changed_while_it_was_read_is_not_signed(world):
    browser, url = signed_in(world.set_up(purpose="Second.").north.member), world.url("projects:setup")
    read = hash_on(browser.get(url))
    world.set_up(purpose="Third.")
    page = browser.post(url, {"agreed": "on", "hash": read})
    assert "changed while you were reading" in page.text
    assert " checked" not in page.text
    assert page.text.count("<mark>Changed") == 1

    assert "Tick the box" in browser.post(url, {"hash": hash_on(page)}).text
    assert latest(world).signed == {}
    browser.post(url, {"agreed": "on", "hash": hash_on(page)})
    assert latest(world).awaited == ["South"]


def test_edits_before_the_first_sign_off_use_no_number_and_still_outdate_open_pages(world):
    world.project = schemas.create_project("Hips", "Hips.", FIELDS, 1000, by=world.coordinator.user)
    world.coordinator = world.project.memberships.get()
    world.domain, world.parties = "example.net", []
    north, _ = world.add("North").member, world.add("South")
    read, edit = latest(world.set_up()).hash, world.url("projects:edit_setup")
    coordinator = signed_in(world.coordinator)
    seen = re.search('name="seen" value="(\\w+)"', coordinator.get(edit).text)[1]
    world.set_up(purpose="Knees.")
    assert [(setup.number, setup.purpose) for setup in world.project.setups.all()] == [(1, "Knees.")]
    with pytest.raises(RefusedError, match="changed while you were reading"):
        actions.sign_off(read, by=north)
    typed = {"purpose": "Feet.", "legal_basis": "Consent.", "ethics_reference": "None", "end_date": TODAY}
    assert "has changed since you opened" in coordinator.post(edit, typed | {"seen": seen}).text

    actions.sign_off(latest(world).hash, by=north)
    actions.withdraw_sign_off(by=north)
    world.set_up(purpose="Hands.")
    assert [(setup.number, setup.purpose) for setup in world.project.setups.all()] == [(2, "Hands."), (1, "Knees.")]


def test_an_incomplete_set_up_cannot_be_signed(world):
    world.project.setups.update(legal_basis="")
    with pytest.raises(RefusedError, match="not completed"):
        actions.sign_off(latest(world).hash, by=world.north.member)


def test_only_a_coordinator_edits_and_only_a_custodian_signs(world):
    reviewer = world.add_reviewer()
    for member in (world.coordinator, reviewer):
        with pytest.raises(PermissionDenied):
            actions.sign_off(latest(world).hash, by=member)
    for member in (world.north.member, reviewer):
        with pytest.raises(PermissionDenied):
            actions.change_setup("a", "b", "c", TODAY, [], [], by=member)


def test_another_projects_custodian_cannot_be_a_recipient(world, people_files):
    with pytest.raises(RefusedError, match="this project's custodians"):
        world.set_up(results_for=[World(people_files, "example.net").north.member.custodian])


def test_the_form_saves_who_receives_what_and_keeps_what_was_typed(world):
    browser, url, north = signed_in(world.coordinator), world.url("projects:edit_setup"), world.north.member.custodian
    typed = {"purpose": "Hips.", "legal_basis": "Consent.", "ethics_reference": "None needed", "summary_for": north.pk}
    page = browser.post(url, typed | {"end_date": "2001-02-03"}).text
    assert all(text in page for text in ("end date has passed", "Hips.", 'value="2001-02-03"'))
    browser.post(url, typed | {"end_date": TODAY})
    assert [(entry["results"], entry["summary"]) for entry in latest(world).roster] == [(False, True), (False, False)]


def test_a_withdrawn_sign_off_stops_uploads_runs_and_results_until_it_is_given_again(world):
    run = world.finish()
    steps = (
        lambda: runs.download_results(run, by=world.north.member),
        lambda: runs.read_summary(run, by=world.coordinator),
        world.north.upload,
        lambda: runs.start_run(by=world.coordinator),
    )
    signed_in(world.south.member).post(world.url("projects:withdraw_sign_off"))
    for step in steps:
        with pytest.raises(RefusedError, match="Still to sign: South"):
            step()
    world.sign_off()
    assert all(step() for step in steps)


def test_past_the_end_date_nothing_is_new(world):
    upload = world.agree().north.encode()
    end(world)
    for step in (
        lambda: world.north.upload(upload),
        lambda: runs.start_run(by=world.coordinator),
        lambda: actions.add_custodian("East", "ebba@example.org", by=world.coordinator),
        lambda: actions.sign_off(latest(world).hash, by=world.north.member),
    ):
        with pytest.raises(RefusedError, match="project ended"):
            step()
    assert world.set_up().sign_off().north.upload(upload)


def test_the_end_date_is_the_last_day_of_work(world):
    assert world.set_up(end_date=TODAY).start().active


def test_each_custodian_gets_only_what_the_set_up_gave_it_then_and_gives_it_now(world):
    north, south = world.north.member, world.south.member
    run = world.set_up(results_for=[north.custodian], summary_for=[south.custodian]).finish()

    def given():
        found = set()
        for member in (north, south):
            for what, take in (("results", runs.download_results), ("summary", runs.read_summary)):
                try:
                    take(run, by=member)
                    found.add((member.custodian.name, what))
                except RefusedError as refusal:
                    assert refusal.code == "not_a_recipient"
        return found

    assert given() == {("North", "results"), ("South", "summary")}
    world.set_up(summary_for=[north.custodian]).sign_off()
    assert given() == {("North", "results")}
