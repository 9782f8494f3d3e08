from dataclasses import replace
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from encoding.encoder.cli import main
from linkage import tasks
from linkage.actions import runs, steps
from linkage.retention import actions
from linkage.retention.models import Certificate, SiteKey
from linkage.stages import STAGES
from projects.actions import people
from projects.errors import RefusedError
from tests.pprl_site.browsing import Visitor
from tests.world import signed_in, with_token

# A table that is not here must be empty after a deletion, so a new feature's rows cannot be forgotten.
KEPT = {
    *("Project", "Custodian", "Organisation", "User", "Setup", "SignOff", "AuditEntry", "Certificate", "SiteKey"),
    *("SchemaVersion", "Epoch", "Seat", "Upload", "Run", "Step", "Queue"),
}


def objects_in(folder):
    steps.sweep()
    return [path for path in folder.rglob("*") if path.is_file()]


def end(world):
    world.project.setups.update(end_date=timezone.localdate() - timedelta(days=1))


def test_after_the_end_date_all_is_destroyed_once_and_each_custodian_gets_a_certificate(
    world, storage_folder, settings, mailoutbox, django_capture_on_commit_callbacks
):
    run = world.set_up(end_date=timezone.localdate(), review="single").finish()
    actions.sweep()
    assert objects_in(storage_folder)
    assert "This project ends on" in signed_in(world.north.member).get(world.url("project")).text

    end(world)
    settings.SENDS_EMAIL = True
    with django_capture_on_commit_callbacks(execute=True):
        actions.sweep()
        actions.sweep()
    assert objects_in(storage_folder) == []
    assert [*world.project.runs.values_list("state", "summary")] == [("erased", None)]
    with pytest.raises(RefusedError, match="no results"):
        runs.download_results(None, by=world.north.member)
    assert "were destroyed" in signed_in(world.coordinator).get(run.get_absolute_url()).text

    [own] = world.north.member.user.certificates.all()
    assert own.document.checksums == (world.north.member.custodian.uploads.get().checksum,)
    assert (own.document.destroyed["Uploads"], own.document.is_signed) == (2, True)
    assert own.document.audit_hash == world.project.audit_entries.get(event="encodings.destroyed").hash
    assert world.coordinator.user.certificates.count() == Certificate.objects.count() == 2
    assert sum(str(own.pk) in email.body for email in mailoutbox) == 1
    call_command("verify_audit")


def test_a_project_that_is_given_a_later_end_date_starts_again_from_new_uploads(world):
    world.finish()
    end(world)
    actions.sweep()
    run = world.set_up(end_date=timezone.localdate()).finish()
    assert (run.number, run.state, run.previous) == (2, "finished", None)


def test_a_custodian_that_withdraws_keeps_its_certificate_and_the_others_go_on(world, storage_folder):
    east = world.add("East")
    first = world.finish().outcome()
    [sent] = with_token(east.member).post(world.url("api:withdrawal")).json()["certificates"]
    world.parties.remove(east)
    assert objects_in(storage_folder) == []
    browser = signed_in(east.member)
    assert browser.get(world.url("project")).status_code == 404
    assert browser.get(reverse("retention:certificate", args=[sent["id"]]), {"file": ""}).json() == sent["file"]
    assert Certificate.objects.count() == 3

    second = world.finish().outcome()
    north = slice(120)
    assert (first.ids[north] == second.ids[north]).mean() > 0.9


def test_removing_a_custodian_that_never_uploaded_destroys_no_results(world):
    run = world.finish()
    people.remove_custodian(world.add("East").member.custodian, by=world.coordinator)
    assert run.outcome().linkage.linked.any()
    assert not Certificate.objects.exists()


@pytest.mark.parametrize("killed", [False, True])
def test_a_project_that_is_deleted_during_a_run_leaves_nothing_behind(world, storage_folder, monkeypatch, killed):
    world.set_up(review="single").finish()
    world.north.upload()
    runs.start_run(by=world.coordinator)
    while (step := steps.lease_step()).stage != step.Stage.DECIDE:
        tasks.perform(step)
    decide = STAGES[step.stage]

    def delete_meanwhile(step, draft):
        publish = decide(step, draft)
        actions.delete_project(world.project.name, by=world.coordinator)
        (draft / "late").write_bytes(b"written after the deletion")
        return publish

    monkeypatch.setitem(STAGES, step.stage, delete_meanwhile)
    delete_meanwhile(step, step.run.scratch / "draft") if killed else tasks.perform(step)
    assert objects_in(storage_folder) == []
    assert steps.lease_step() is None
    ours = (model for model in apps.get_models() if model.__module__.startswith(("projects", "encoding", "linkage")))
    assert {model.__name__ for model in ours if model._default_manager.exists()} <= KEPT
    assert world.project.name not in signed_in(world.coordinator).get(reverse("projects:list")).text


def test_a_mistyped_name_deletes_nothing(world):
    world.finish()
    refusal = with_token(world.coordinator).post(world.url("api:deletion"), {"name": "x"}, "application/json")
    assert refusal.status_code == 422
    assert world.stored()


def test_the_encoder_checks_a_certificate_which_outlasts_a_change_of_the_encryption_key(
    world, tmp_path, capsys, settings
):
    key = str(SiteKey.get())
    settings.OLD_ENCRYPTION_KEY, settings.ENCRYPTION_KEY = settings.ENCRYPTION_KEY, "another"
    call_command("rotate_key")
    settings.OLD_ENCRYPTION_KEY = ""
    actions.delete_project(world.upload().project.name, by=world.coordinator)
    document = Certificate.objects.first().document

    def check(document, key):
        (tmp_path / "file").write_bytes(document.to_bytes())
        return main(["certificate", str(tmp_path / "file"), "--site-key", key]), "".join(capsys.readouterr())

    assert check(document, key.upper())[0] == 0
    assert "another key" in check(document, "00" * 32)[1]
    assert "altered" in check(replace(document, destroyed={"Uploads": 9}), key)[1]


def test_a_custodian_withdraws_by_keyboard_and_reads_its_certificate(
    database_beside_playwright, world, browser, live_server
):
    nadia = Visitor(browser, set())
    cookies = signed_in(world.upload().north.member).cookies.items()
    nadia.page.context.add_cookies([{"name": name, "value": c.value, "url": live_server.url} for name, c in cookies])
    nadia.page.goto(live_server.url + world.url("project"))
    nadia.press("Withdraw from this project")
    nadia.tick("I understand")
    nadia.look()
    nadia.press("Withdraw, and destroy the encodings")
    nadia.look()
    nadia.press(f"{world.project.name}, for North")
    nadia.see("North left the project.")
    nadia.look()
