"""The service's calls, their refusals, and what the worker does with them."""

import json
import logging
from datetime import timedelta
from io import BytesIO, StringIO

import numpy as np
import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.errors import EncoderError
from encoding.encoder.reading import clks as reading
from linkage import stages, tasks
from linkage.actions import steps
from linkage.anonlink import access, results
from linkage.anonlink.actions import addresses, projects
from linkage.anonlink.clks import Clks
from linkage.models import Step
from projects import vault
from projects.models import StoredFile
from tests.linkage.anonlink.parties import SCHEMA, Linking, answer, tables, texts
from tests.world import make_user, signed_in

FILES = tables(60, 40)
GOOD = texts(FILES[0])
TRUE_GROUPS = [[[0, row], [1, row]] for row in range(20)]


def create(address, **changes):
    body = {"schema": SCHEMA, "result_type": "groups"} | changes
    return Client().post(f"{address}/api/v1/projects", body, content_type="application/json")


def result_of(linking, threshold=0.8, token=None):
    run = linking.run(threshold)
    tasks.work()
    return answer(linking.call("GET", f"{run}/result", token=token))


def test_nothing_answers_until_the_operator_turns_it_on(user, settings):
    linking, address, browser = Linking(user), addresses.make_address(by=user), signed_in(user)
    settings.ANONLINK = False
    pages = [linking.project.get_absolute_url(), "/account/anonlink/", f"/anonlink/party/{linking.update_tokens[0]}/"]
    responses = create(address), linking.call("GET"), *map(browser.get, pages)
    assert [response.status_code for response in responses] == [404] * 5
    assert "/anonlink/" not in browser.get("/").text + browser.get("/account/", follow=True).text


def test_only_a_live_address_creates_projects_and_they_are_its_owners(user):
    other = addresses.make_address(by=make_user("other@example.org", may_create_projects=True))
    replaced, address = addresses.make_address(by=user), addresses.make_address(by=user)
    made = create(address + "/", name="<b>Cohort</b>").json()
    assert [each["project_id"] for each in Client().get(f"{address}/api/v1/projects").json()] == [made["project_id"]]
    assert Client().get(f"{other}/api/v1/projects").json() == []
    assert "&lt;b&gt;Cohort" in signed_in(user).get("/").text
    addresses.revoke_address(by=user)
    assert [create(each).status_code for each in (replaced, address, addresses.shared_address())] == [403] * 3


def test_an_account_that_is_switched_off_takes_its_address_and_tokens_with_it(user):
    linking, address = Linking(user), addresses.make_address(by=user)
    call_command("account", "switch-off", user.email)
    responses = create(address), linking.call("GET"), linking.upload(0, {"clks": GOOD})
    assert [response.status_code for response in responses] == [403] * 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"result_type": "mapping"}, "result_type"),
        ({"number_parties": 1}, "from 2 to 32"),
        ({"number_parties": 3, "result_type": "permutations"}, "must be groups"),
        ({"schema": {"version": 3}}, "clkConfig"),
        ({"name": "x" * 101}, "100 characters"),
    ],
)
def test_a_bad_project_is_refused_with_its_cause(user, changes, cause):
    response = create(addresses.make_address(by=user), **changes)
    assert (response.status_code, user.anonlink_projects.count()) == (400, 0)
    assert cause in response.json()["detail"]


def test_no_token_is_stored_or_logged(user, caplog, settings):
    settings.ANONLINK_MAX_PAIRS = 1
    linking, address = Linking(user), addresses.make_address(by=user)
    secrets = [address.rpartition("/")[2], linking.result_token, *linking.update_tokens, *linking.fill(FILES)]
    run = linking.run()
    tasks.work()
    with caplog.at_level(logging.ERROR):
        url = f"{address}/api/v1/projects/{linking.project.pk}/{run}/result"
        assert Client().get(url, headers={"Authorization": linking.result_token}).status_code == 500
    call_command("dumpdata", stdout=(dump := StringIO()))
    assert "/anonlink/SECRET/api/v1/" in caplog.text
    assert not [secret for secret in secrets if secret in caplog.text + dump.getvalue()]


def test_each_token_opens_only_what_is_its_own(user):
    linking, other = Linking(user), Linking(user)
    assert linking.call("POST", "clks", {"clks": GOOD}, other.update_tokens[0]).status_code == 403
    assert linking.call("POST", "clks", {"clks": GOOD}).status_code == 403
    receipt, run = linking.fill(FILES)[0], linking.run()
    tasks.work()
    reading_calls = [("GET", path) for path in ("", "runs", run, f"{run}/status", f"{run}/result")]
    for method, path in (*reading_calls, ("POST", "runs"), ("DELETE", run), ("DELETE", "")):
        tokens = ["", linking.update_tokens[0], receipt, other.result_token, linking.result_token]
        *refused, allowed = (linking.call(method, path, {"threshold": 1}, token).status_code for token in tokens)
        assert (refused, allowed < 300) == ([401, 403, 403, 403], True), (method, path)


def test_a_run_cannot_be_reached_through_another_project(user):
    assert Linking(user).call("GET", Linking(user).run()).status_code == 403


def test_a_refused_upload_names_its_cause_and_leaves_the_token_usable(user):
    linking = Linking(user)
    for body, status, cause in (
        (b'{"clks": ["AA', 400, "cut off"),
        ({"clks": []}, 400, "no CLKs"),
        ({"clks": [GOOD[0], "Ada Quill"]}, 400, "Record 1 of this file is not a CLK"),
        ({"clks": [GOOD[0], GOOD[1][:8]]}, 400, "Record 1 is not a CLK of 256 bits"),
        ({"clknblocks": [[GOOD[0], "a"]]}, 403, "does not use blocking"),
    ):
        response = linking.upload(0, body)
        assert (response.status_code, cause in response.text, "Quill" in response.text) == (status, True, False)
    assert linking.call("GET", "authorize-external-upload", token=linking.update_tokens[0]).status_code == 404
    assert not vault.folder(linking.project).exists()
    assert linking.upload(0, json.dumps({"clks": GOOD}).encode("utf-16")).status_code == 201
    assert Linking(user, blocked=True).upload(0, {"clks": GOOD}).status_code == 403


def test_a_file_past_the_limit_is_refused_unread(user, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 1000)
    response = Linking(user).upload(0, {"clks": GOOD})
    assert (response.status_code, response.json()["status"]) == (413, 413)
    with pytest.raises(EncoderError, match="larger than the limit"):
        reading.read_records(BytesIO(bytes(1001)))


def test_a_party_that_uploads_twice_even_at_once_has_one_upload_and_stands_in_for_nobody(user):
    linking = Linking(user, parties=3)
    run = linking.run()

    def overtaken():
        projects._reading.release()  # as if the other request had reached another web process
        assert linking.upload(0, {"clks": GOOD}).status_code == 201
        projects._reading.acquire()
        return Clks.of_records([GOOD[:1]], 256)

    with pytest.raises(PermissionDenied):
        projects.upload(overtaken, by=access.as_party(linking.update_tokens[0]))
    assert [linking.upload(party, {"clks": GOOD}).status_code for party in (0, 2)] == [403, 201]
    assert [party.records for party in linking.project.parties.all()] == [60, None, 60]
    assert sorted(StoredFile.objects.stored().values_list("name", flat=True)) == ["clks/0", "clks/2"]
    status = linking.call("GET", f"{run}/status").json()
    assert (status["state"], status["current_stage"]["progress"]["absolute"]) == ("created", 2)
    assert linking.call("GET", f"{run}/result").status_code == 404


def test_binary_uploads_give_what_json_gives(user):
    linking = Linking(user)

    def send(party, count, size):
        headers = {"Hash-Count": count, "Hash-Size": size}
        return linking.call("POST", "binaryclks", FILES[party].tobytes(), linking.update_tokens[party], **headers)

    assert [send(0, *wrong).status_code for wrong in (("59", "32"), ("120", "16"), ("many", "32"))] == [400] * 3
    assert [send(1, "40", "32").status_code, send(0, "60", "32").status_code] == [201, 201]
    assert result_of(linking) == {"groups": TRUE_GROUPS}


def test_block_ids_are_compared_as_text_and_a_record_without_one_keeps_its_place(user):
    linking = Linking(user, blocked=True)
    linking.upload(0, {"encodings": GOOD, "blocks": {"7": ["1", "2"], "3": ["2"], "5": ["3"]}})
    linking.upload(1, {"clknblocks": [[clk, 1, 2] for clk in texts(FILES[1])]})
    assert result_of(linking) == {"groups": [TRUE_GROUPS[3], TRUE_GROUPS[7]]}


@pytest.mark.parametrize("threshold", [0, 1.01, "NaN", None, "high"])
def test_a_threshold_out_of_range_is_refused(user, threshold):
    response = Linking(user).call("POST", "runs", {"threshold": threshold})
    assert (response.status_code, "threshold" in response.json()["detail"]) == (400, True)


def test_a_threshold_that_floods_fails_with_advice_and_the_suggested_one_finds_the_matches(user, settings):
    settings.ANONLINK_MAX_PAIRS = 500
    linking = Linking(user)
    linking.fill(FILES)
    run = linking.run(0.1)
    tasks.work()
    status = linking.call("GET", f"{run}/status").json()
    assert (status["state"], "time_started" in status) == ("error", False)
    assert "More than 500 pairs" in status["message"]
    assert result_of(linking, linking.call("GET").json()["suggested_threshold"]) == {"groups": TRUE_GROUPS}


@pytest.mark.parametrize(
    "files", [[tables(300, 300, seed=seed)[0] for seed in (1, 2)], [np.zeros((1, 32), np.uint8)] * 2]
)
def test_files_with_nothing_in_common_get_no_threshold(user, files):
    linking = Linking(user)
    linking.fill(files)
    assert result_of(linking) == {"groups": []}
    assert "No records stand out" in signed_in(user).get(linking.project.get_absolute_url()).text


def test_results_that_span_many_pieces_are_whole(user, monkeypatch):
    monkeypatch.setattr(results, "_PIECE", 7)
    linking = Linking(user, "similarity_scores")
    linking.fill(FILES)
    scores = [score for *_, score in result_of(linking, 0.01)["similarity_scores"]]
    assert (len(scores), scores) == (60 * 40, sorted(scores, reverse=True))


@given(st.permutations(range(9)), st.permutations(range(6)), st.integers(0, 6))
def test_permutations_put_matched_records_and_no_others_at_the_masks_places(left, right, matched):
    groups = [[(0, a), (1, b)] for a, b in zip(left[:matched], right, strict=False)]
    mask, (first, second) = results.permuted(groups, [9, 6])
    assert (sorted(first), sorted(second)) == ([*range(9)], [*range(6)])
    at_mask = zip(np.argsort(first)[:6][mask == 1], np.argsort(second)[mask == 1], strict=True)
    assert sorted([(0, a), (1, b)] for a, b in at_mask) == sorted(groups)


def test_another_worker_finishes_the_run_of_one_that_died(user):
    linking = Linking(user)
    run = linking.run()
    linking.fill(FILES)
    steps.lease_step()
    assert linking.call("GET", f"{run}/status").json()["state"] == "running"
    Step.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    tasks.sweep()
    assert answer(linking.call("GET", f"{run}/result")) == {"groups": TRUE_GROUPS}


@pytest.mark.parametrize("worked", [False, True])
def test_a_project_deleted_during_a_run_leaves_nothing(user, storage_folder, caplog, worked):
    """If the step has `worked`, its worker dies with drafts written. Otherwise it goes on after the deletion."""
    linking = Linking(user)
    linking.fill(FILES)
    result_of(linking)
    linking.run()
    step = steps.lease_step()
    publish = worked and stages.STAGES[step.stage](step, step.run.scratch / "draft")
    assert linking.call("DELETE").status_code == 204
    if publish:
        (step.run.scratch / "late").write_bytes(b"pairs")
        steps.finish_step(step, publish)
    else:
        tasks.perform(step)
    for _ in range(2):
        tasks.sweep()
    assert not StoredFile.objects.exists()
    assert not [path for path in storage_folder.rglob("*") if path.is_file()]
    assert (linking.call("GET").status_code, user.anonlink_projects.count(), caplog.text) == (403, 0, "")
    linking.project.refresh_from_db()
    assert (linking.project.name, linking.project.audit_entries.first().event) == ("", "project.deleted")
    call_command("verify_audit")


def test_a_deleted_run_takes_its_results_and_leaves_the_others(user):
    linking = Linking(user)
    linking.fill(FILES)
    gone, kept = linking.run(), linking.run()
    tasks.work()
    assert linking.call("DELETE", gone).status_code == 204
    assert [f"runs/{run['run_id']}" for run in linking.call("GET", "runs").json()] == [kept]
    assert StoredFile.objects.stored().filter(name__startswith="runs/").count() == 1
