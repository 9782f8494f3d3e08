"""The bodies and queries of every call in the API's description, Anonlink's calls, and exported audit trails."""

import json
import re
from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from linkage.anonlink.actions import addresses
from pprl_site.api.reference import description
from projects import trail
from tests.limits.caps import PRIVATE, capped, read_or_refused
from tests.limits.damage import ODD, damaged_json, damaged_text, fuzz
from tests.linkage.anonlink.parties import SCHEMA, Linking, tables, texts
from tests.pprl_site.test_access import arguments  # noqa: F401 - a fixture
from tests.world import with_token


def example(shape, known):
    """A value that passes the description's own checks, so that damage to one member reaches the action."""
    match shape:
        case {"$ref": name}:
            return example(description()["components"]["schemas"][name.rpartition("/")[2]], known)
        case {"allOf": [inner, *_]} | {"oneOf": [inner, *_]}:
            return example(inner, known)
        case {"default": value} | {"enum": [value, *_]}:
            return value
        case {"properties": members}:
            return {name: example(each, known) for name, each in members.items() if not each.get("readOnly")}
        case {"items": inner}:
            return [example(inner, known)]
    formats = {"uuid": known, "date": "2099-01-01", "email": "ida@example.net"}
    types = {"integer": 1, "number": 0.5, "boolean": True, "string": "text"}
    return formats.get(shape.get("format")) or types.get(shape.get("type"), {})


def undone(send):
    with transaction.atomic(), capped():
        response = send()
        transaction.set_rollback(True)
    assert response.status_code < 500
    assert response.status_code < 400 or response.json()
    return response


def test_no_body_or_query_breaks_a_call(world, arguments):  # noqa: F811
    members = [world.coordinator, world.north.member, world.add_reviewer(), world.add_analyst(), world.coordinator.user]
    clients, tried = [*map(with_token, members)], 0
    for template, methods in description()["paths"].items():
        path = re.sub(r"\{(\w+)\}", lambda name: str(arguments[name[1]]), template)
        for method, call in methods.items():
            asked = [each for each in call.get("parameters", []) if each["in"] == "query"]
            if not (asked or "requestBody" in call):
                continue
            for client in clients:
                if undone(lambda: client.generic(method, path)).status_code not in (403, 404):  # noqa: B023
                    _damage_call(client, method, path, call, asked, str(arguments["custodian_id"]))
                    tried += 1
                    break
    assert tried > 30


def _damage_call(client, method, path, call, asked, known):
    shape = call.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    query = {each["name"]: example(each["schema"], known) for each in asked if each.get("required")}
    body = example(shape, known)
    bodies = damaged_json(body).map(json.dumps) | damaged_text(body) if "requestBody" in call else st.just("")
    queries = (
        st.dictionaries(st.sampled_from([each["name"] for each in asked]), ODD, max_size=1) if asked else st.just({})
    )

    @fuzz(6)
    @given(bodies, queries)
    def send(body, more):
        address = f"{path}?{urlencode(query | more, errors='surrogatepass')}"
        response = undone(lambda: client.generic(method, address, body, "application/json"))
        assert response.status_code < 400 or response.json()["error"]["message"]

    send()


@pytest.fixture
def linking(world, settings):
    settings.ANONLINK = True
    return Linking(world.coordinator.user, blocked=True)


@fuzz(60)
@given(data=st.data())
def test_no_body_breaks_a_call_of_anonlink(linking, data):
    clks = {"clknblocks": [[text, "a", 1] for text in texts(tables(2)[0])]}
    body = data.draw(damaged_text(clks))
    assert PRIVATE not in undone(lambda: linking.upload(0, body)).text
    body = data.draw(damaged_text({"threshold": 0.8, "name": "Trial", "notes": ""}))
    undone(lambda: linking.call("POST", "runs", body))


def test_no_body_breaks_the_making_of_an_anonlink_project(linking, world, client):
    path = reverse("anonlink_api:projects", args=[addresses.make_address(by=world.coordinator.user).rpartition("/")[2]])
    good = {"schema": SCHEMA, "result_type": "groups", "number_parties": 2, "name": "Trial", "uses_blocking": False}
    assert undone(lambda: client.post(path, good, "application/json")).status_code == 201

    @fuzz(40)
    @given(damaged_text(good))
    def send(body):
        undone(lambda: client.post(path, body, "application/json"))

    send()


def test_an_exported_trail_verifies_only_as_it_was_written(world):
    lines = "".join(trail.export("jsonl", by=world.coordinator)).encode().splitlines()[:2]
    first, hashes = json.loads(lines[0]), [json.loads(line)["hash"] for line in lines]
    late = json.dumps(first | {"at": "9999-12-31T23:59:59-12:00"}).encode()

    @fuzz(80)
    @given(st.sampled_from([late, b"[" * 100_000]) | damaged_text(first))
    def verify(line):
        with read_or_refused(trail.BrokenChainError):
            entries = [*trail.verified(trail.exported([line, lines[1]]))]
            assert [entry.hash for entry in entries] == hashes
            assert (entries[0].event, entries[0].details) == (first["event"], first["details"])

    verify()
