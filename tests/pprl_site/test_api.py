"""The calls, beyond who may make them, and their description."""

import json
import re
from urllib.parse import urlencode

import jsonschema
import pytest
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.urls import resolve
from hypothesis import given, settings
from hypothesis import strategies as st

from encoding.encoder.extract import load_extract
from encoding.encoder.profile import profile
from encoding.encoder.salted.schema import LOOSEST_RARITY_LIMIT, RARITY_LIMIT
from encoding.encoder.shared_profile import share
from encoding.encoder.upload_file import open_upload
from encoding.models import Transfer
from linkage import tasks
from linkage.forecast import tasks as forecast_worker
from pprl_site.api.reference import description
from projects import actions
from projects.models import Invitation, Scope
from tests.world import with_token


def as_json_schema(part):
    """OpenAPI 3.0 says `nullable` where JSON Schema has a type for it."""
    if isinstance(part, list):
        return [as_json_schema(item) for item in part]
    if not isinstance(part, dict):
        return part
    plain = {key: as_json_schema(value) for key, value in part.items()}
    return {"anyOf": [plain, {"type": "null"}]} if part.get("nullable") else plain


class Caller:
    """A member's program. Every answer that it gets must be as the description says."""

    def __init__(self, world, member):
        self.root, self.client = world.url("api:project"), with_token(member)

    def __call__(self, method, path, body=None):
        data = body if isinstance(body, bytes) else "" if body is None else json.dumps(body)
        response = self.client.generic(method, f"{self.root}/{path}", data, "application/json")
        template = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", resolve(response.request["PATH_INFO"]).route)
        answers = description()["paths"][template][method.lower()]["responses"]
        answer = answers["default" if response.status_code >= 400 else str(response.status_code)]
        if "content" not in answer:
            return None
        shape = answer["content"]["application/json"]["schema"] | {"components": description()["components"]}
        jsonschema.validate(response.json(), as_json_schema(shape), format_checker=jsonschema.FormatChecker(["email"]))
        return response.json()


@pytest.fixture
def coordinator(world):
    return Caller(world, world.coordinator)


@pytest.fixture
def north(world):
    return Caller(world, world.north.member)


def test_the_description_is_valid_and_complete(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "openapi.yaml")
    calls = [
        call for methods in Client().get("/api/openapi.json").json()["paths"].values() for call in methods.values()
    ]
    assert {call["x-scope"] for call in calls} == {None, *Scope.values}
    page = Client().get("/api/").text
    assert all(f'id="{call["operationId"]}"' in page for call in calls)
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))


def test_every_refusal_has_one_shape(world, monkeypatch):
    job, people = with_token(world.coordinator), world.url("api:custodians")
    job.raise_request_exception = False
    monkeypatch.setattr(actions, "require_two_factor", lambda *args, **kwargs: 1 / 0)
    for response, status, code in (
        (Client().get("/api/v1/me"), 401, "not_authenticated"),
        (job.post("/api/v1/me"), 405, "method_not_allowed"),
        (job.post("/api/v1/projects/7/runs"), 404, "not_found"),
        (job.get(world.url("api:run", world.project.pk)), 404, "not_found"),
        (job.get(people, {"page": 2}), 404, "not_found"),
        (job.get(world.url("api:pack")), 403, "missing_scope"),
        (with_token(world.add_reviewer()).get(world.url("api:runs")), 403, "permission_denied"),
        (job.post(people, "{", "application/json"), 400, "parse_error"),
        (job.post(people, "[" * 100_000, "application/json"), 400, "parse_error"),
        (job.post(people, "[]", "application/json"), 400, "invalid"),
        (job.post(people, {"name": "East"}), 415, "unsupported_media_type"),
        (job.post(people, " " * 3 * 10**6, "application/json"), 413, "too_large"),
        (job.post(world.url("api:runs")), 422, "refused"),
        (job.put(world.url("api:two_factor"), {"required": True}, "application/json"), 500, "server_error"),
    ):
        error = response.json()["error"]
        assert (response.status_code, error["code"], [*error]) == (status, code, ["code", "message", "invalid"])


def test_bad_members_are_named_and_unknown_ones_are_not_dropped(world, coordinator):
    def invalid(*call):
        return coordinator(*call)["error"]["invalid"]

    assert invalid("POST", "custodians", {"name": "x" * 101, "email": "east"}).keys() == {"name", "email"}
    assert invalid("POST", "custodians", {"name": "East", "email": "e@example.org", "emial": ""}).keys() == {"emial"}
    assert invalid("POST", "epoch", {"lost": [str(world.project.pk)]}).keys() == {"lost"}
    assert invalid("POST", "epoch", {"lost": ["North"]}).keys() == {"lost.0"}
    assert invalid("GET", "audit?since=yesterday").keys() == {"since"}
    assert invalid("GET", "runs?state=failed").keys() == {"state"}
    empty = coordinator.client.put(world.url("api:two_factor"), CONTENT_TYPE="application/x-www-form-urlencoded")
    assert empty.json()["error"]["invalid"].keys() == {"required"}


ODD_VALUES = st.sampled_from(["", "\0", "\ud800", "0001-01-01", "9999-12-31", "1" * 5000, 2**70, -1, 1e999, True, None])
ODD_JSON = st.recursive(ODD_VALUES, lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"a": inner}))


def test_no_body_or_query_breaks_a_call(world, coordinator, north):
    setup = {"purpose": "a", "legal_basis": "a", "ethics_reference": "a", "end_date": "2999-01-01"}
    schema = {"template": "minimal", "population": 1, "stand_ins": [], "options": {"rarity_limit": RARITY_LIMIT}}
    calls = [
        (coordinator, "POST", "custodians", {"name": "East", "email": "e@example.org"}),
        (coordinator, "POST", "invitations", {"email": "e@example.org", "role": "reviewer", "organisation": "a"}),
        (coordinator, "PUT", "setup", setup | {"results_for": [], "summary_for": []}),
        (coordinator, "PUT", "schema", schema),
        (coordinator, "POST", "epoch", {"lost": []}),
        (coordinator, "POST", "tokens", {"name": "a", "days": 1, "scopes": ["read"]}),
        (coordinator, "GET", "audit", {"event": "a", "since": "2020-01-01", "until": "2020-01-01", "page": 1}),
        (north, "POST", "setup/sign-off", {"hash": "a"}),
        (north, "POST", "transfer", {"checksum": "a" * 64, "size_bytes": 1}),
    ]
    world.agree()

    @settings(max_examples=300)
    @given(st.sampled_from([(*call, name) for call in calls for name in call[-1]]), ODD_JSON)
    def answered(call, value):
        caller, method, path, members, name = call
        members = members | {name: value}
        query = urlencode(members, errors="surrogatepass")
        with transaction.atomic():
            answer = caller(method, f"{path}?{query}") if method == "GET" else caller(method, path, members)
            assert "error" not in answer or answer["error"]["message"]
            transaction.set_rollback(True)

    answered()


def test_a_list_comes_in_pages_that_miss_nothing(world, coordinator):
    numbers, path = [], "audit?page_size=4"
    while path:
        page = coordinator("GET", path)
        numbers += [entry["number"] for entry in page["results"]]
        path = page["next"] and page["next"].rpartition("/")[2]
    assert numbers == [*range(world.project.audit_entries.count(), 0, -1)]
    assert len(numbers) == page["count"] > 8


def test_people_are_added_listed_and_removed(world, coordinator):
    added = coordinator("POST", "custodians", {"name": "East", "email": "Ebba@example.org"})
    east = added["invitation"]["custodian"]
    assert Invitation.objects.matching(added["link"].split("/")[-2]).get().email == "ebba@example.org"
    second = coordinator(
        "POST", "invitations", {"email": "e@example.org", "role": "custodian", "custodian": east["id"]}
    )
    coordinator("POST", "invitations", {"email": "r@example.org", "role": "reviewer", "organisation": "Records"})
    coordinator("DELETE", f"invitations/{second['invitation']['id']}")
    coordinator("DELETE", f"custodians/{east['id']}")
    coordinator("DELETE", f"members/{world.south.member.pk}")
    assert [each["email"] for each in coordinator("GET", "invitations")["results"]] == ["r@example.org"]
    assert [each["name"] for each in coordinator("GET", "custodians")["results"]] == ["North", "South"]
    assert [each["role"] for each in coordinator("GET", "members")["results"]] == ["coordinator", "custodian"]
    assert "your own account first" in coordinator("PUT", "two-factor", {"required": True})["error"]["message"]
    [entry] = coordinator("GET", "audit?event=member.removed")["results"]
    assert (entry["actor"], entry["details"]) == ("corin@example.org", {"email": "south@example.org"})
    export = coordinator.client.get(f"{coordinator.root}/audit/export?event=member.removed").getvalue()
    assert json.loads(export)["hash"] == entry["hash"]


def test_a_custodian_signs_only_the_version_that_it_read(world, coordinator, north):
    read = north("GET", "setup")
    terms = {name: read[name] for name in ("purpose", "legal_basis", "ethics_reference", "end_date")}
    changed = coordinator("PUT", "setup", terms | {"results_for": [read["custodians"][0]["id"]], "summary_for": []})
    assert (read["signed_off"], changed["signed_off"]) == (True, False)
    assert [each["results"] for each in changed["custodians"]] == [True, False]
    assert north("POST", "setup/sign-off", {"hash": read["hash"]})["error"]["code"] == "setup_changed"
    assert north("POST", "setup/sign-off", {"hash": changed["hash"]})["sign_offs"][0]["email"] == "north@example.org"
    north("DELETE", "setup/sign-off")
    assert [len(each["sign_offs"]) for each in north("GET", "setup/versions")["results"][:2]] == [0, 2]
    assert north("GET", "tasks")["results"][0]["status"] == "yours"


def test_a_schema_is_changed_exported_and_brought_back(world, coordinator):
    first = coordinator("GET", "schema")
    exported = coordinator.client.get(f"{coordinator.root}/schema/file").content
    assert "either a template" in coordinator("PUT", "schema", {"population": 5000})["error"]["message"]
    choices = {
        "link_on": [*first["link_on"], "email"],
        "population": 50_000,
        "stand_ins": ["Trauma"],
        "options": {"rarity_limit": LOOSEST_RARITY_LIMIT},
    }
    changed = coordinator("PUT", "schema", choices)
    assert {name: changed[name] for name in choices} == choices
    assert not coordinator("GET", "setup")["signed_off"]
    assert coordinator("PUT", "schema/file", exported)["hash"] == first["hash"]
    assert [each["number"] for each in coordinator("GET", "schema/versions")["results"]] == [3, 2, 1]


def test_profiles_and_forecasts_are_for_coordinators(world, coordinator, north):
    world.agree()
    for party in world.parties:
        extract = load_extract(party.file)
        counts = share(extract, profile(extract, world.project.epochs.latest().schema))
        assert Caller(world, party.member)("POST", "profiles", counts.to_bytes())["completeness"]["surname"] > 0.8
    assert [caller("GET", "profiles")["count"] for caller in (coordinator, north)] == [2, 1]
    schema = coordinator("POST", "schema/refit")
    assert north("GET", "schema/forecast")["error"]["code"] == "no_forecast"
    asked = coordinator("POST", "forecasts", {name: schema[name] for name in ("link_on", "population")})
    forecast_worker.work()
    forecast = coordinator("GET", f"forecasts/{asked['id']}")
    assert (asked["result"], forecast["result"]["usual"]["recall"] > 0.5) == (None, True)
    assert forecast == coordinator("GET", "forecasts")["results"][0]
    del forecast["advice"]
    assert north("GET", "schema/forecast") == forecast


def test_an_upload_goes_in_parts(world, north, monkeypatch, tmp_path):
    monkeypatch.setattr(Transfer, "part_bytes", 40_000)
    data = world.agree().north.encode()
    (file := tmp_path / "north.upload").write_bytes(data)
    checksum = open_upload(file).checksum
    at = north("POST", "transfer", {"checksum": checksum, "size_bytes": len(data)})["received_bytes"]
    assert north("POST", f"transfer/finish?checksum={checksum}")["error"]["code"] == "incomplete"
    while at < len(data):
        at = north("POST", f"transfer/parts?checksum={checksum}&offset={at}", data[at : at + 40_000])["received_bytes"]
    assert north("POST", f"transfer/finish?checksum={checksum}")["records"] == 120


def test_key_agreement_and_uploads_can_be_followed(world, coordinator, north):
    world.upload()
    assert coordinator("GET", "epoch")["agreed"]
    assert [each["records"] for each in coordinator("GET", "uploads")["results"]] == [100, 120]
    assert [each["records"] for each in north("GET", "uploads")["results"]] == [120]
    epoch = coordinator("POST", "epoch", {"lost": [str(world.north.member.custodian_id)]})
    assert (epoch["number"], epoch["secret_drawn"]) == (2, False)
    assert [(seat["has_card"], seat["has_confirmed"]) for seat in epoch["seats"]] == [(False, False), (True, False)]


def test_runs_are_started_cancelled_retried_and_compared(world, coordinator):
    world.upload()
    first = coordinator("POST", "runs")
    assert coordinator("GET", f"runs/{first['id']}/summary")["error"]["code"] == "no_summary"
    assert coordinator("POST", f"runs/{first['id']}/cancel")["state"] == "cancelled"
    second = coordinator("POST", f"runs/{first['id']}/retry")
    tasks.work()
    third = coordinator("POST", "runs")
    tasks.work()
    ended = coordinator("GET", f"runs/{second['id']}")
    assert (ended["retry_of"], {stage["state"] for stage in ended["stages"]}) == (first["id"], {"done"})
    summary = coordinator("GET", f"runs/{second['id']}/summary")
    assert [(each["custodian"]["name"], each["records"]) for each in summary["files"]] == [
        ("North", 120),
        ("South", 100),
    ]
    links = coordinator("GET", f"runs/{second['id']}/compare/{third['id']}")["sections"][0]["figures"][0]
    assert (links["name"], links["first"], links["change"]) == ("Links", summary["links"], 0)
    assert [run["number"] for run in coordinator("GET", "runs")["results"]] == [3, 2, 1]
