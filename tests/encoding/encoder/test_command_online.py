"""The command as a scheduled job against the real site."""

import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from threading import Thread
from urllib.request import OpenerDirector

import pytest

from encoding.encoder.cli import site as client
from encoding.encoder.cli.site import Site
from encoding.encoder.errors import EncoderError
from encoding.encoder.shared_profile import SharedProfile
from encoding.models import Profile, Upload
from linkage import tasks
from linkage.actions import runs
from projects.actions import create_token
from tests.encoding.encoder.ceremony import read_csv


def test_a_job_agrees_uploads_and_fetches_its_results_with_a_token(command, live_server, world, monkeypatch):
    monkeypatch.setenv("VEILMATCH_TOKEN", create_token("job", 1, by=world.north.member))
    site = f"--site {live_server.url}"
    assert "Waiting for South" in command(f"agree {site} --key key")
    world.south.send_reply()
    code = re.search("Safety code: (.*)", command(f"agree {site} --key key"))[1]
    assert code == world.south.encoder().safety_code
    command(f"confirm {site} --key key --code", code)
    command(f"encode {site} --key key --out upload", world.north.file)
    assert "when every custodian has confirmed" in command(f"upload upload {site}", status=1)
    world.south.send_reply(confirm=True)
    assert "accepted upload number 1" in command(f"upload upload {site}")
    assert "accepted this file already" in command(f"upload upload {site}", status=1)
    assert "not a Veilmatch upload" in command(f"upload {site}", world.north.file, status=1)
    assert "nothing to send" in command(f"update {site} --key key", world.north.file)
    command(f"encode {site} --whole --key key --out upload", world.north.file)
    assert "accepted upload number 2" in command(f"upload upload {site}")

    assert "The site refused" in command(f"download {site} --out results", status=1)
    assert not Path("results").exists()
    world.south.upload()
    runs.start_run(by=world.coordinator)
    tasks.work()
    command(f"download {site} --out results")
    assert "120 of the file's 120" in command("results results --key key --out people.csv", world.north.file)
    assert len({row["person_id"] for row in read_csv(Path("people.csv").read_bytes())}) == 120

    Path("cut.csv").write_text("".join(world.north.file.read_text("utf-8").splitlines(True)[:61]), "utf-8")
    assert "add --accept-changes" in command(f"update cut.csv {site} --key key", status=1)
    assert Upload.objects.current(world.project).first().records == 120
    assert "0 new, 0 corrected, 60 withdrawn" in command(f"update cut.csv {site} --key key --accept-changes")
    assert Upload.objects.current(world.project).first().records == 60

    monkeypatch.setenv("VEILMATCH_TOKEN", "0" * 48)
    assert "The site refused" in command(f"agree {site} --key key", status=1)


def test_a_profile_is_shown_and_goes_only_when_asked(command, live_server, waiting, monkeypatch):
    monkeypatch.setenv("VEILMATCH_TOKEN", create_token("job", 1, by=waiting.north.member))
    line = f"profile --site {live_server.url}"
    assert "Nothing has been sent" in command(line, waiting.north.file)
    assert not Profile.objects.exists()
    assert "Street address: filled" in command(f"{line} --send", waiting.north.file)
    assert Profile.objects.get().counts == SharedProfile.from_bytes(waiting.north.profile())


def test_an_upload_outlasts_broken_calls_and_resumes_in_a_later_job(
    command, live_server, world, small_parts, monkeypatch
):
    monkeypatch.setenv("VEILMATCH_TOKEN", create_token("job", 1, by=world.agree().north.member))
    monkeypatch.setattr(client, "PAUSE_SECONDS", (0, 0))
    Path("upload").write_bytes(data := world.north.encode())
    real, offsets, calls, finishes = OpenerDirector.open, [], count(1), count(1)

    def lose_answers(opener, request, **options):
        """To the second part and the two tries after it, and to the first request for a receipt."""
        response = real(opener, request, **options)
        offsets.extend(map(int, re.findall(r"offset=(\d+)", request.full_url)))
        if next(calls) in (4, 5, 6) or ("finish" in request.full_url and next(finishes) == 1):
            raise ConnectionResetError
        return response

    monkeypatch.setattr(OpenerDirector, "open", lose_answers)
    assert "goes on from there" in command(f"upload upload --site {live_server.url}", status=1)
    assert "accepted upload number 1" in command(f"upload upload --site {live_server.url}")
    assert offsets == [*range(0, len(data), small_parts)]
    assert Upload.objects.get().path.read_bytes() == data


@pytest.fixture
def redirecting_site():
    asked = []

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirect) as server:
        Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_the_token_follows_no_redirect_and_needs_a_safe_address(command, redirecting_site, monkeypatch):
    monkeypatch.setenv("VEILMATCH_TOKEN", "0" * 48)
    address, asked = redirecting_site
    assert "must start with https://" in command(f"download --out results --site {address}", status=1)
    assert "status 302" in command(f"download --out results --site http://{address}", status=1)
    assert asked == ["/api/v1/me"]


def test_plain_http_is_for_this_machine_only():
    with pytest.raises(EncoderError, match="must start with https://"):
        Site("http://link.example.org", "token")  # making one opens no connection
