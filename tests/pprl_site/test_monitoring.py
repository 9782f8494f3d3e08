import json
import logging
import subprocess
import sys

from django.test import Client
from django.urls import reverse
from prometheus_client.parser import text_string_to_metric_families

from pprl_site import rate_limit
from pprl_site.celery import app
from tests.live import ROOT, free_port, site_environment
from tests.world import signed_in


def test_probes_answer_on_any_host_and_readiness_names_what_is_down(db, client, monkeypatch):
    assert client.get("/health", headers={"Host": "pod.invalid"}).json() == {"alive": True}
    assert client.get("/ready").json() == {"database": True, "queue": True, "storage": True}
    monkeypatch.setitem(app.conf, "broker_write_url", f"redis://127.0.0.1:{free_port()}/0")
    answer = client.get("/ready")
    assert (answer.status_code, answer.json()) == (503, {"database": True, "queue": False, "storage": True})


def test_metrics_need_their_token_and_count_runs_and_requests(world, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.METRICS_TOKEN = "scraper"
    assert client.get("/metrics", headers={"Authorization": "Bearer other"}).status_code == 401
    world.finish()
    signed_in(world.coordinator).get(world.url("project"))
    text = client.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    values = {(sample.name, *sorted(sample.labels.values())): sample.value for sample in samples}
    assert (values["veilmatch_runs", "finished"], values["veilmatch_runs", "failed"]) == (1, 0)
    assert values["veilmatch_stored_bytes",] > 100_000
    assert values["veilmatch_request_seconds_count", "200", "project"] >= 1
    assert str(world.project.pk) not in text


def test_a_requests_line_in_the_log_is_json_without_its_address(db, client, settings, caplog):
    formatter = dict(settings.LOGGING["formatters"]["json"])
    caplog.handler.setFormatter(formatter.pop("()")(**formatter))
    with caplog.at_level(logging.INFO, "pprl_site.monitoring"):
        client.get("/join/credential/")
    line = json.loads(caplog.text)
    assert (line["view"], line["levelname"]) == ("projects:join", "INFO")
    assert "credential" not in caplog.text


def test_a_client_that_asks_too_often_is_refused_until_the_next_minute_and_others_are_not(db, settings, monkeypatch):
    settings.REQUESTS_A_MINUTE, eager = 3, Client(REMOTE_ADDR="192.0.2.1")
    monkeypatch.setattr(rate_limit, "time", lambda: 45)
    assert [eager.get(reverse("account_login")).status_code for _ in range(4)] == [200, 200, 200, 429]
    refusal = eager.get("/api/v1/me")
    assert refusal["Retry-After"] == "15"
    assert "3 requests a minute" in refusal.text
    assert Client(REMOTE_ADDR="192.0.2.2").get(reverse("account_login")).status_code == 200
    monkeypatch.setattr(rate_limit, "time", lambda: 60)
    assert eager.get(reverse("account_login")).status_code == 200


def test_a_site_with_an_https_address_passes_the_checks_for_deployment(tmp_path):
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    environment = site_environment(tmp_path, VEILMATCH_URL="https://link.example.org")
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr
