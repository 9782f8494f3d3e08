import io
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder import container, rehearsal
from encoding.encoder.container import Cause, Checksum, RefusedFileError
from encoding.encoder.errors import EncoderError
from encoding.encoder.upload_file import open_upload, verify_upload, write_upload
from tests.encoding.encoder.ceremony import Relay, invented, small_schema


def encoded(custodian, numbers=range(40), **options):
    file = io.BytesIO()
    custodian.encode(invented(numbers), file, **options)
    return file.getvalue()


@pytest.fixture(scope="module")
def relay():
    return Relay().agree()


@pytest.fixture(scope="module")
def good(relay):
    return encoded(relay.custodian("clinic"))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    def store(data):
        path = tmp_path_factory.mktemp("upload") / "upload"
        path.write_bytes(data)
        return path

    return store


@pytest.fixture(scope="module")
def refusal(relay, stored):
    def refuse(data, pack=None):
        with pytest.raises(RefusedFileError) as caught:
            verify_upload(stored(data), pack or relay.pack("clinic"))
        return caught.value

    return refuse


def test_an_upload_verifies_and_maps(relay, tmp_path):
    path = tmp_path / "upload"
    with path.open("wb") as file:
        receipt = relay.custodian("clinic").encode(invented(range(5000)), file)
    upload = open_upload(path)
    assert verify_upload(path, relay.pack("clinic")) == upload.header == receipt.header
    assert (len(upload.rows), len(upload.decoys), upload.checksum) == (5000, receipt.header.decoys, receipt.checksum)
    assert upload.rows["tags"].flags.aligned
    assert not upload.rows.flags.writeable


@given(st.lists(st.integers(0, 300), min_size=1, max_size=60))
def test_no_tag_occurs_twice_even_among_repeats(relay, stored, numbers):
    file, records = io.BytesIO(), invented(numbers)
    relay.custodian("clinic").encode(replace(records, ids=[f"visit {n}" for n in range(len(numbers))]), file)
    tags = open_upload(stored(file.getvalue())).rows["tags"]
    assert len(np.unique(tags)) == tags.size


def test_the_same_records_give_the_same_bytes_in_any_order(relay, good):
    assert encoded(relay.custodian("clinic"), range(39, -1, -1)) == good


def test_a_seeded_rehearsal_repeats_itself():
    first, again, other = (rehearsal.agree(["a", "b"], small_schema(), seed=seed)[0] for seed in (1, 1, 2))
    assert encoded(first) == encoded(again) != encoded(other)


def test_custodians_share_tags_but_not_pseudonyms(relay, good, stored):
    ours, theirs = (open_upload(stored(data)) for data in (good, encoded(relay.custodian("registry"))))
    assert np.isin(ours.rows["tags"], theirs.rows["tags"]).any(axis=1).all()
    assert not np.isin(ours.pseudonyms, theirs.pseudonyms).any()


def test_a_new_epoch_keeps_the_pseudonyms_and_no_tag(stored):
    relay = Relay().agree()
    before = open_upload(stored(encoded(relay.custodian("clinic"))))
    relay.new_epoch()
    after = open_upload(stored(encoded(relay.agree().custodian("clinic"))))
    assert (before.pseudonyms == after.pseudonyms).all()
    assert not np.isin(before.rows["tags"], after.rows["tags"]).any()


@given(data=st.data())
def test_a_file_cut_anywhere_is_called_cut_off(good, refusal, data):
    length = data.draw(st.integers(0, 100) | st.integers(0, len(good) - 1) | st.integers(len(good) - 99, len(good) - 1))
    assert refusal(good[:length]).cause == Cause.CUT_OFF


@given(data=st.data())
def test_a_flipped_bit_anywhere_is_called_altered(good, refusal, data):
    changed = bytearray(good)
    changed[data.draw(st.integers(16, len(good) - 1) | st.integers(-96, -1))] ^= 1 << data.draw(st.integers(0, 7))
    assert "altered" in str(refusal(changed))


def test_the_preamble_is_checked_before_anything_else(good, refusal):
    assert refusal(b"record_id,surname\n").cause == Cause.NOT_THIS_KIND
    assert refusal(good[:8] + b"\2" + good[9:]).cause == Cause.WRONG_VERSION
    assert refusal(good[:12] + b"\xff" * 4 + good[16:]).cause == Cause.MALFORMED
    assert refusal(good + b"\n").cause == Cause.ALTERED


def test_each_mismatch_has_its_own_cause_and_names_the_custodian(relay, good, refusal):
    pack = relay.pack("clinic")
    other_schema = Relay(schema=replace(small_schema(), population=20_000))
    has_first = replace(pack, members=(replace(pack.own, last_upload=1), pack.members[1]))
    for data, expected, cause in [
        (encoded(Relay(project="other").agree().custodian("clinic")), pack, Cause.WRONG_PROJECT),
        (encoded(relay.custodian("registry")), pack, Cause.WRONG_CUSTODIAN),
        (good, replace(pack, epoch=2), Cause.WRONG_EPOCH),
        (encoded(other_schema.agree().custodian("clinic")), pack, Cause.WRONG_SCHEMA),
        (encoded(Relay().agree().custodian("clinic")), pack, Cause.WRONG_KEY),
        (good, has_first, Cause.OLD_NUMBER),
    ]:
        error = refusal(data, expected)
        assert error.cause == cause
        assert "Harbour Clinic" in str(error)
    assert refusal(good, replace(pack, deal=None)).cause == Cause.NOT_AGREED


def test_a_custodian_cannot_sign_for_another_or_repeat_a_record(relay, good, stored, refusal):
    upload = open_upload(stored(good))
    names, *rest = (table.read() for table in upload.tables.values())
    for signer, pseudonyms, cause in [
        ("registry", names, Cause.WRONG_SIGNATURE),
        ("clinic", names[[0, *range(39)]], Cause.MALFORMED),
    ]:
        file = io.BytesIO()
        write_upload(file, upload.header, [pseudonyms, *rest], relay.keys[signer].sign)
        assert refusal(file.getvalue()).cause == cause


def test_an_empty_file_is_not_encoded(relay):
    with pytest.raises(EncoderError, match="no records"):
        encoded(relay.custodian("clinic"), [])


@given(data=st.binary(max_size=200), cuts=st.lists(st.integers(0, 200)))
def test_the_checksum_does_not_depend_on_how_the_stream_is_cut(data, cuts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(container, "PIECE_BYTES", 16)
        whole, parts = Checksum(), Checksum()
        whole.update(data)
        for start, end in pairwise([0, *sorted(cuts), 200]):
            parts.update(data[start:end])
        assert whole.digest() == parts.digest()
