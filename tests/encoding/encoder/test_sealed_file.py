"""Confirming a recipient, and sealing a file to it."""

from dataclasses import replace
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoding.encoder import sealed_file
from encoding.encoder.container import Checksum
from encoding.encoder.documents import statement
from encoding.encoder.errors import EncoderError
from encoding.encoder.keyfile import KeyFile, Keys
from encoding.encoder.recipients import Recipient, RecipientKeys, confirm_recipient, is_confirmed
from encoding.encoder.sealed_file import Address, open_sealed, sealing, verify_sealed
from tests.encoding.encoder.ceremony import PASSPHRASE

REVIEWER = RecipientKeys("Wintering study", Recipient("study", "r1", "Revel Ashgrove", "reviewer"), b"r" * 32)
IMPOSTOR = replace(REVIEWER, seed=b"i" * 32)
STRANGER = Keys("study", "clinic", b"c" * 32, b"p" * 32)
CLINIC = confirm_recipient(STRANGER, REVIEWER.card, REVIEWER.card.safety_code)
ADDRESS = Address(CLINIC.signing_key, REVIEWER.card.fingerprint, b"s" * 32)
CHUNK = 16


@pytest.fixture(autouse=True, scope="module")
def _small_chunks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sealed_file, "CHUNK_BYTES", CHUNK)
        yield


def sealed(*writes, keys=CLINIC, card=REVIEWER.card):
    with sealing(file := BytesIO(), keys, card, ADDRESS.subject) as content:
        for data in writes:
            content.write(data)
    return file.getvalue()


def opened(data, address=ADDRESS, keys=REVIEWER):
    return b"".join(open_sealed(BytesIO(data), address, keys))


def signed_again(frame, keys):
    (checksum := Checksum()).update(frame)
    return frame + checksum.digest() + keys.sign(statement("sealed file", checksum.digest()))


@settings(max_examples=40)
@given(st.lists(st.binary(max_size=3 * CHUNK) | st.just(bytes(CHUNK)), max_size=4))
def test_content_comes_back_however_it_was_written_and_the_site_can_tell_its_length(writes):
    data = sealed(*writes)
    assert opened(data) == b"".join(writes)
    assert verify_sealed(BytesIO(data), ADDRESS) == sum(map(len, writes))


def test_chunks_leave_as_they_are_written():
    with sealing(file := BytesIO(), CLINIC, REVIEWER.card, ADDRESS.subject) as content:
        start = file.tell()
        content.write(bytes(10 * CHUNK))
        assert file.tell() - start > 9 * CHUNK


def test_any_changed_byte_or_lost_end_is_refused():
    data = sealed(b"ottoline varrowby, and more")
    for at in range(0, len(data), 17):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            with pytest.raises(EncoderError):
                verify_sealed(BytesIO(damaged), ADDRESS)


def test_chunks_cannot_be_dropped_or_moved_even_under_a_good_signature():
    frame, size = sealed(b"a" * CHUNK, b"b" * CHUNK, b"c" * CHUNK)[:-96], CHUNK + 16
    head, (a, b, c) = frame[: -3 * size], (frame[len(frame) - n * size :][:size] for n in (3, 2, 1))
    assert opened(signed_again(head + a + b + c, CLINIC))
    for body in (a + b, b + a + c, a + c):
        with pytest.raises(EncoderError, match="altered"):
            opened(signed_again(head + body, CLINIC))


def test_only_the_sender_can_sign_and_only_the_recipient_can_open():
    data = sealed(b"ottoline")
    with pytest.raises(EncoderError, match="not signed by its sender"):
        opened(signed_again(data[:-96], replace(CLINIC, seed=b"x" * 32)))
    with pytest.raises(EncoderError, match="does not open"):
        opened(data, keys=IMPOSTOR)
    for member, message in (
        ("sender", "another key file"),
        ("recipient", "someone else"),
        ("subject", "another request"),
    ):
        with pytest.raises(EncoderError, match=message):
            opened(data, replace(ADDRESS, **{member: bytes(32)}))


def test_nothing_is_sealed_to_a_card_that_was_not_confirmed():
    for keys, card in ((STRANGER, REVIEWER.card), (CLINIC, IMPOSTOR.card)):
        with pytest.raises(EncoderError, match="First compare the safety code with Revel"):
            sealed(b"ottoline", keys=keys, card=card)


def test_a_swapped_key_or_name_changes_the_safety_code():
    renamed = replace(REVIEWER, holder=replace(REVIEWER.holder, name="Rowan Teasel"))
    for card in (IMPOSTOR.card, renamed.card, replace(REVIEWER.card, sealing_key=IMPOSTOR.sealing_key)):
        with pytest.raises(EncoderError, match="not the safety code"):
            confirm_recipient(STRANGER, card, REVIEWER.card.safety_code)


def test_confirming_a_new_card_ends_the_trust_in_the_old_one():
    keys = confirm_recipient(CLINIC, IMPOSTOR.card, IMPOSTOR.card.safety_code.upper().replace(" ", ", "))
    assert is_confirmed(keys, IMPOSTOR.card)
    assert not is_confirmed(keys, REVIEWER.card)


def test_each_role_is_told_when_it_has_the_others_key_file():
    with pytest.raises(EncoderError, match="not the key file of a custodian"):
        KeyFile.lock(REVIEWER, PASSPHRASE, 1).unlock(PASSPHRASE)
    with pytest.raises(EncoderError, match="not the key file of a reviewer"):
        KeyFile.lock(CLINIC, PASSPHRASE, 1).unlock_as(RecipientKeys, PASSPHRASE)
