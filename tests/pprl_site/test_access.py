"""Every URL, as every kind of visitor, against the table of who may do what."""

from copy import deepcopy

import pytest
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.db import transaction
from django.test import Client
from django.urls import resolve, reverse

from encoding.actions import forecasts
from pprl_site.api.reference import description
from projects import actions
from projects.actions.tokens import scopes_for
from projects.models import AuditEntry, Project, Token
from tests.pprl_site import access_table as table
from tests.world import FIELDS, World, invitation_of, make_user, signed_in, with_token

LET_IN, ASKED_TO_SIGN_IN, FORBIDDEN, NOT_FOUND = "let in", "asked to sign in", "forbidden", "not found"
# Things that only some accounts can know of.
PRIVATE = {"project_id", "certificate_id", "anonlink_id", "organisation_id", "token_id"}


def test_every_url_is_in_the_table():
    assert sorted(name for name, _ in table.routes()) == sorted(table.TABLE)


@pytest.fixture
def arguments(world, settings, tmp_path):
    settings.ENCODER_DIR, settings.ANONLINK = tmp_path, True
    (tmp_path / "veilmatch-encoder.html").touch()
    link = actions.invite("ida@example.org", "coordinator", by=world.coordinator)
    actions.change_profile(name="Corin", organisation="Linkage Unit", by=world.coordinator.user)
    run = world.finish()
    return {
        "project_id": world.project.pk,
        "run_id": run.pk,
        "other_id": run.pk,
        "forecast_id": forecasts.request_forecast(FIELDS, 1000, by=world.coordinator).pk,
        "member_id": world.south.member.pk,
        "custodian_id": world.south.member.custodian_id,
        "organisation_id": world.coordinator.user.organisation_id,
        "invitation_id": invitation_of(link).pk,
        "token_id": token_id(world.north.member),
        "secret": link.split("/")[-2],
        "kind": "page",
        "number": 1,
        "uidb36": "1",
        "key": "spent",
    } | table.arguments(world, run)


def token_id(holder):
    return Token.objects.matching(actions.create_token("job", 1, by=holder)).get().pk


def address(name, parameters, arguments):
    return reverse(name, kwargs={parameter: arguments[parameter] for parameter in parameters})


def client_for(holder, is_call):
    return Client() if holder is None else with_token(holder) if is_call else signed_in(holder)


def outcome(response):
    if response.status_code == 401 or response.get("Location", "").startswith(reverse("account_login")):
        return ASKED_TO_SIGN_IN
    # The walk sends empty bodies, so being told what is missing shows that the visitor was let in.
    let_in = dict.fromkeys((200, 201, 204, 302, 400, 422), LET_IN)
    return {**let_in, 403: FORBIDDEN, 404: NOT_FOUND}.get(response.status_code, response.status_code)


def expected(visitor, allowed, parameters):
    if visitor in allowed:
        return LET_IN
    if allowed is table.ABSENT:
        return NOT_FOUND
    if visitor == table.ANONYMOUS:
        return ASKED_TO_SIGN_IN
    in_own_project = "project_id" in parameters and visitor in table.MEMBERS
    return NOT_FOUND if PRIVATE & {*parameters} and not in_own_project else FORBIDDEN


def visit(client, method, url):
    """The outcome, and whether anything was written to an audit trail. Whatever happened is undone."""
    with transaction.atomic():
        entries, cookies = AuditEntry.objects.count(), deepcopy(client.cookies)
        seen = outcome(client.generic(method, url)), AuditEntry.objects.count() > entries
        transaction.set_rollback(True)
    client.cookies = cookies
    return seen


@pytest.mark.parametrize("visitor", table.VISITORS)
def test_each_visitor_gets_what_the_table_says(world, arguments, people_files, visitor):
    holder = {
        table.COORDINATOR: lambda: world.coordinator,
        table.CUSTODIAN: lambda: world.north.member,
        table.REVIEWER: world.add_reviewer,
        table.ANALYST: world.add_analyst,
        table.OTHER_PROJECT: lambda: World(people_files, "example.net").coordinator,
        table.OUTSIDER: lambda: make_user("outsider@example.org", may_create_projects=True),
        table.ANONYMOUS: lambda: None,
    }[visitor]()
    if holder:  # or the pages that manage a second factor have nothing to show
        user = getattr(holder, "user", holder)
        TOTP.activate(user, generate_totp_secret())
        RecoveryCodes.activate(user)
    own = {"token_id": token_id(holder)} if visitor in table.MEMBERS else {}
    coordinators_own = {"token_id": token_id(world.coordinator.user)}

    wrong, clients = [], {is_call: client_for(holder, is_call) for is_call in (False, True)}
    for name, parameters in table.routes():
        url = address(name, parameters, arguments | (own if "project_id" in parameters else coordinators_own))
        rules = table.rules(name)
        for method in ("GET", "POST", "PUT", "DELETE") if name in table.CALLS else ("GET", "POST"):
            seen, wrote = visit(clients[name in table.CALLS], method, url)
            right = [expected(visitor, rules[method], parameters)] if method in rules else [405, ASKED_TO_SIGN_IN]
            if seen not in right or (wrote and visitor not in rules.get(method, ())):
                wrong.append((method, name, seen))
    assert wrong == []


def in_projects():
    """Each way into a project: its name, parameters and method, and who may use it."""
    for name, parameters in table.routes():
        if "project_id" in parameters:
            yield from ((name, parameters, *rule) for rule in table.rules(name).items())


def one_of(allowed, world):
    if table.COORDINATOR in allowed:
        return world.coordinator
    if table.CUSTODIAN in allowed:
        return world.north.member
    if table.REVIEWER not in allowed:
        return world.project.memberships.filter(role="analyst").first() or world.add_analyst()
    return world.project.memberships.filter(role="reviewer").first() or world.add_reviewer()


def test_a_projects_things_cannot_be_reached_through_another_project(world, arguments, people_files):
    other = World(people_files, "example.net")
    for name, parameters, method, allowed in in_projects():
        if any(parameter.endswith("_id") for parameter in parameters[1:]):
            member = one_of(allowed, other)
            url = address(name, parameters, arguments | {"project_id": other.project.pk})
            assert visit(client_for(member, name in table.CALLS), method, url) == (NOT_FOUND, False), name


def test_a_project_that_requires_two_factor_sign_in_has_no_way_in_without_it(world, arguments):
    Project.objects.update(requires_two_factor=True)
    for name, parameters, method, allowed in in_projects():
        member = one_of(allowed, world)
        assert visit(client_for(member, name in table.CALLS), method, address(name, parameters, arguments)) == (
            FORBIDDEN,
            False,
        ), name


def test_each_call_needs_the_scope_that_its_description_names_and_no_other(world, arguments):
    for name, parameters, method, allowed in in_projects():
        if name in table.CALLS:
            member = one_of(allowed, world)
            url = address(name, parameters, arguments | {"token_id": token_id(member)})
            path = "/" + resolve(url).route.replace("<uuid:", "{").replace("<int:", "{").replace(">", "}")
            scope = description()["paths"][path][method.lower()]["x-scope"]
            assert (scope == "read") <= (method == "GET"), name
            for scopes, right in (([scope], LET_IN), ({*scopes_for(member)} - {scope}, FORBIDDEN)):
                assert visit(with_token(member, scopes), method, url)[0] == right, (method, name)


def test_a_form_from_another_site_is_refused(world):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(world.upload().coordinator.user)
    assert browser.post(world.url("linkage:start")).status_code == 403
