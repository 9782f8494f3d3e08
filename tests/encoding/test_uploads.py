import errno
import os
from dataclasses import replace
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from encoding.actions import epochs, uploads
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.upload_file import open_upload, write_upload
from encoding.models import Upload
from encoding.upload_handler import NamelessFileHandler
from linkage.actions import runs, steps
from projects.errors import RefusedError
from tests.world import FIELDS, make_user, signed_in, with_token


def current(world):
    return list(Upload.objects.current(world.project))


def test_an_upload_is_stored_as_sent_with_a_receipt(world):
    data = world.agree().north.encode()
    response = with_token(world.north.member).post(world.url("api:upload"), data, "application/octet-stream")
    [upload] = current(world)
    assert upload.path.read_bytes() == data
    assert (response.status_code, response.json()["checksum"]) == (201, upload.checksum)
    details = {"custodian": "North", "number": 1, "records": 120, "checksum": upload.checksum}
    assert world.audited("upload.accepted") == [("north@example.org", details)]


def test_uploads_wait_for_every_confirmation(world):
    world.north.send_reply()
    world.south.send_reply(confirm=True)
    with pytest.raises(RefusedError, match="every custodian has confirmed"):
        world.south.upload()


def remade(world, **changes):
    """North's current upload as its next one, properly signed, but with a header that differs."""
    file, sink = open_upload(current(world)[0].path), BytesIO()
    body = [table.read() for table in file.tables.values()]
    write_upload(sink, replace(file.header, number=2, **changes), body, world.north.keys.sign)
    return sink.getvalue()


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.mark.parametrize(
    ("code", "words", "make"),
    [
        ("cut_off", "cut off", lambda world: world.north.encode()[:-5000]),
        ("cut_off", "cut off", lambda world: b""),
        ("altered", "altered", lambda world: flipped(world.north.encode(), 50_000)),
        ("wrong_version", "format version 0", lambda world: flipped(world.north.encode(), 8)),
        ("wrong_key", "North was made with another secret key", lambda world: remade(world, key_check=bytes(16))),
        (
            "wrong_schema",
            "North was made with another schema",
            lambda world: remade(world, schema=design_schema(FIELDS, 2000)),
        ),
        ("wrong_custodian", "another custodian", lambda world: world.south.encode()),
        ("old_number", "already has number 1", lambda world: world.north.encode(number=1)),
        ("not_this_kind", "not a Veilmatch upload", lambda world: world.north.file.read_bytes()),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause_and_the_earlier_one_stays(world, code, words, make):
    earlier = world.agree().north.upload()
    response = with_token(world.north.member).post(world.url("api:upload"), make(world), "application/octet-stream")
    error = response.json()["error"]
    assert (response.status_code, error["code"]) == (422, code)
    assert words in error["message"]
    assert (current(world), world.stored()) == ([earlier], {earlier.path})
    assert world.audited("upload.refused") == [("north@example.org", {"custodian": "North", "cause": code})]
    assert world.north.upload().number == 2


def test_no_damage_to_a_file_gets_past_the_site(world):
    data = world.agree().north.encode()

    @hypothesis_settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.integers(0, len(data) - 1), st.booleans())
    def refused(place, cut):
        with pytest.raises(RefusedError):
            world.north.upload(data[:place] if cut else flipped(data, place))

    refused()
    assert not current(world)


def test_the_page_takes_a_file_too_large_for_memory_and_shows_refusals(world, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 1000
    browser, data = signed_in(world.agree().north.member), world.north.encode()
    for sent, words in ((data[:-9], "cut off"), (data, "passed every check")):
        assert (
            words
            in browser.post(world.url("encoding:upload"), {"file": SimpleUploadedFile("f", sent)}, follow=True).text
        )
    assert world.stored() == {current(world)[0].path}


def test_a_file_past_the_limit_is_refused_unread(world, settings):
    settings.MAX_UPLOAD_BYTES = 1000
    data = world.agree().north.encode()
    call = with_token(world.north.member).post(world.url("api:upload"), data, "application/octet-stream")
    page = signed_in(world.north.member).post(world.url("encoding:upload"), {"file": SimpleUploadedFile("f", data)})
    assert (call.status_code, call.json()["error"]["code"], page.status_code) == (413, "too_large", 413)
    assert not world.stored()


def test_only_a_custodians_upload_is_written_to_disk(world, monkeypatch):
    written = []
    monkeypatch.setattr(NamelessFileHandler, "receive_data_chunk", lambda *chunk: written.append(chunk))

    def writes(browser, url):
        written.clear()
        browser.handler.enforce_csrf_checks, browser.cookies["csrftoken"] = True, "x" * 32
        browser.post(url, {"file": SimpleUploadedFile("f", bytes(3 * 10**6))})
        return bool(written)

    page, others = world.url("encoding:upload"), (world.coordinator, world.add_reviewer(), make_user("o@example.org"))
    assert not writes(Client(), "/nowhere/")
    assert not any(writes(browser, page) for browser in (Client(), *map(signed_in, others)))
    assert writes(signed_in(world.north.member), page)


def test_a_full_disk_is_named_and_the_earlier_upload_stays(world, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    earlier = world.agree().north.upload()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RefusedError, match="No space left"):
        world.north.upload()
    assert (current(world), world.stored()) == ([earlier], {earlier.path})


def test_a_repeat_replaces_and_never_stands_in_for_an_absent_custodian(world):
    world.add("East")
    world.agree().north.upload()
    kept = [world.north.upload(), world.south.upload()]
    steps.sweep()
    assert (current(world), world.stored()) == (kept, {upload.path for upload in kept})
    assert world.audited("upload.erased") == [("", {"custodian": "North", "number": 1})]
    with pytest.raises(RefusedError, match="Still missing: East"):
        runs.start_run(by=world.coordinator)


def while_verifying(monkeypatch, happen):
    verify = uploads.verify_upload

    def interrupted(path, pack):
        monkeypatch.setattr(uploads, "verify_upload", verify)
        happen()
        return verify(path, pack)

    monkeypatch.setattr(uploads, "verify_upload", interrupted)


def test_of_two_uploads_at_the_same_moment_one_stays(world, monkeypatch):
    other = world.agree().north.encode(number=2)
    while_verifying(monkeypatch, lambda: world.north.upload(other))
    with pytest.raises(RefusedError, match="at the same time"):
        world.north.upload()
    [upload] = current(world)
    assert world.stored() == {upload.path}


def test_one_file_sent_twice_at_the_same_moment_gets_one_receipt(world, monkeypatch):
    while_verifying(monkeypatch, world.agree().north.upload)
    assert [world.north.upload()] == current(world)
    assert (len(world.stored()), len(world.audited("upload.accepted"))) == (1, 1)


def test_an_upload_that_a_new_epoch_overtakes_is_refused(world, monkeypatch):
    while_verifying(monkeypatch, lambda: epochs.renew_secret([], by=world.coordinator))
    with pytest.raises(RefusedError, match="new epoch"):
        world.agree().north.upload()
    assert not world.stored()


def test_a_new_epoch_erases_the_old_encodings(world):
    epochs.renew_secret([], by=world.upload().coordinator)
    steps.sweep()
    assert not world.stored()
