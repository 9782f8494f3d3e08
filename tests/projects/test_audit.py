import csv
import json
import subprocess
import sys
from contextlib import nullcontext
from datetime import timedelta
from io import StringIO

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from projects import audit, trail
from projects.models import AuditEntry
from tests.live import ROOT, running_postgresql, site_environment
from tests.triggers import unguard_trail
from tests.world import signed_in


def verify(*arguments):
    call_command("verify_audit", *arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def tamper(world, statement):
    unguard_trail()
    with connection.cursor() as cursor:
        cursor.execute(f"{statement} AND project_id = %s", [world.project.pk.hex])


def download(world, **query):
    return signed_in(world.north.member).get(world.url("projects:export_audit"), query).getvalue()


def test_members_see_the_head_that_the_command_finds(world):
    head = audit.head(world.project)
    assert head.hash in signed_in(world.north.member).get(world.url("projects:audit")).text
    assert f"{head.number} entries, head {head.hash}" in verify("--head", head.hash)


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE projects_auditentry SET actor = 'x@example.org' WHERE number = 3", "Entry 3 has been altered"),
        ("UPDATE projects_auditentry SET details = '{}' WHERE number = 1", "Entry 1 has been altered"),
        ("UPDATE projects_auditentry SET event = 'x' WHERE number = 2", "Entry 2 has been altered"),
        ("UPDATE projects_auditentry SET at = '2020-01-01 00:00:00' WHERE number = 4", "Entry 4 has been altered"),
        ("DELETE FROM projects_auditentry WHERE number = 5", "Entry 5 is missing"),
        ("DELETE FROM projects_auditentry WHERE number > 0", "no entries"),
    ],
)
def test_the_command_names_what_was_tampered_with(world, statement, finding):
    tamper(world, statement)
    with pytest.raises(CommandError, match="broken"):
        call_command("verify_audit", stdout=(printed := StringIO()))
    assert f"{world.project.pk}: {finding}" in printed.getvalue()


def test_a_noted_head_shows_a_trail_that_was_cut_short_and_carried_on(world):
    noted = audit.head(world.project).hash
    tamper(world, "DELETE FROM projects_auditentry WHERE number > 5")
    audit.record("run.finished", world.project)
    assert "intact" in verify()
    with pytest.raises(CommandError, match="Cut short or rewritten"):
        verify("--head", noted)


def test_a_member_can_verify_an_export_away_from_the_site(world, tmp_path):
    audit.record("token.created", world.north.member, name="Søren's job\n“nightly”")
    noted, file = audit.head(world.project).hash, tmp_path / "trail.jsonl"
    file.write_bytes(sound := download(world, format="jsonl"))
    assert "intact" in verify("--file", file, "--head", noted)
    assert json.loads(sound.splitlines()[-1])["event"] == "audit.exported"
    for broken in (sound.replace(b"North", b"Nerth"), sound[:-9], b"", b"[1]\n", b"\xff\xfe"):
        file.write_bytes(broken)
        with pytest.raises(CommandError, match="broken"):
            verify("--file", file)


def test_the_operator_exports_the_sites_own_chain(world, tmp_path):
    audit.record("sign_in.succeeded", world.coordinator.user)
    call_command("export_audit", "--format", "jsonl", stdout=(printed := StringIO()))
    assert [json.loads(line)["event"] for line in printed.getvalue().splitlines()] == [
        "sign_in.succeeded",
        "audit.exported",
    ]
    (tmp_path / "site.jsonl").write_text(printed.getvalue())
    assert "intact" in verify("--file", tmp_path / "site.jsonl", "--head", audit.head(None).hash)


def test_an_export_is_safe_in_a_spreadsheet(world):
    world.north.member.user.email = "=1+1@example.org"
    audit.record("token.created", world.north.member, name='",=HYPERLINK("x")\r\n+1')
    rows = list(csv.DictReader(StringIO(download(world, event="token.created").decode("utf-8-sig"))))
    assert [row["actor"] for row in rows] == ["'=1+1@example.org"]
    assert json.loads(rows[0]["details"])["name"].endswith("+1")
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in rows[0].values())
    assert world.audited("audit.exported")[0][1] == {"form": "csv", "of_event": "token.created"}


def test_the_trail_is_filtered_by_event_person_and_day(world):
    def count(**filters):
        return trail.search(by=world.coordinator, **filters).count()

    today, day = timezone.localdate(audit.head(world.project).at), timedelta(days=1)
    assert count(event="setup.signed", since=today, until=today) == 2
    assert count(event="setup.signed", actor="North@example.org") == 1
    assert count(since=today + day) == count(until=today - 2 * day) == 0


def test_pages_keep_the_filter_and_miss_nothing(world):
    for number in range(70):
        audit.record("run.finished", world.project, number=number)
    browser, url = signed_in(world.coordinator), world.url("projects:audit")
    first = browser.get(url, {"event": "run.finished"})
    older = f"?event=run.finished&amp;before={first.context['older']}"
    assert older in first.text
    second = browser.get(url + older.replace("&amp;", "&"))
    shown = [entry.details["number"] for page in (first, second) for entry in page.context["entries"]]
    assert shown == list(range(69, -1, -1))


@pytest.mark.parametrize("query", [{"since": "soon"}, {"before": "9" * 30}, {"until": "9999-12-31"}, {"event": "\0"}])
def test_an_odd_filter_gets_a_page(world, query, settings):
    settings.TIME_ZONE = "America/Lima"
    assert signed_in(world.coordinator).get(world.url("projects:audit"), query).status_code == 200


def test_a_reviewer_can_neither_search_nor_export(world):
    reviewer = world.add_reviewer()
    for read in (trail.search, trail.export):
        with pytest.raises(PermissionDenied):
            read(by=reviewer)


def test_the_site_has_no_way_to_change_an_entry(world):
    entry, entries = AuditEntry.objects.first(), AuditEntry.objects.all()
    for change in (entry.save, entry.delete, entries.delete, lambda: entries.update(actor="")):
        with pytest.raises(TypeError, match="append-only"):
            change()


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_the_database_keeps_chains_whole_under_many_writers_and_refuses_changes(database, tmp_path):
    with running_postgresql(tmp_path / "log") if database == "PostgreSQL" else nullcontext("") as url:
        variables = site_environment(tmp_path, DATABASE_URL=url, DJANGO_SETTINGS_MODULE="pprl_site.settings")
        command = [sys.executable, "-m", "tests.projects.many_writers"]
        done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("The audit trail is append-only.") == 3
    assert done.stdout.count(": 120 entries") == 2
    assert "intact" in done.stdout
