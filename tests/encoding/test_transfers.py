import shutil
from io import BytesIO

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from encoding.actions import epochs, transfers
from encoding.models import Transfer, Upload
from linkage.actions import steps
from projects import actions
from projects.errors import RefusedError
from tests.encoding.test_uploads import while_verifying

pytestmark = pytest.mark.usefixtures("small_parts")


class Sender:
    def __init__(self, party, data=None):
        self.by, self.data = party.member, party.encode() if data is None else data
        self.checksum = self.data[-96:-64].hex()

    def begin(self):
        return transfers.begin_transfer(self.checksum, len(self.data), by=self.by)

    def part(self, offset, short_by=0):
        part = self.data[offset : offset + Transfer.part_bytes]
        return transfers.send_part(self.checksum, offset, BytesIO(part[: len(part) - short_by]), by=self.by)

    def rest(self):
        transfer = self.begin()
        while transfer.received_bytes < transfer.size_bytes:
            self.part(transfer.received_bytes)
        return self

    def finish(self):
        return transfers.finish_transfer(self.checksum, by=self.by)


@pytest.fixture
def north(world):
    return Sender(world.agree().north)


def refusal(action):
    with pytest.raises(RefusedError) as refused:
        action()
    return refused.value.code


def test_a_transfer_resumes_and_ends_with_one_receipt(world, north, small_parts):
    north.begin()
    north.part(0)
    assert refusal(north.finish) == "incomplete"
    assert north.begin().received_bytes == small_parts
    upload = north.rest().finish()
    assert north.finish() == upload
    assert (upload.path.read_bytes(), upload.checksum) == (north.data, north.checksum)
    assert (world.stored(), Transfer.objects.count()) == ({upload.path}, 0)
    assert len(world.audited("upload.begun")) == len(world.audited("upload.accepted")) == 1


def test_no_order_of_repeated_early_or_broken_parts_spoils_the_file(north, small_parts):
    offsets = range(0, len(north.data), small_parts)

    @hypothesis_settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(st.sampled_from(offsets), st.sampled_from([0, 0, 0, 100])), max_size=15))
    def survives(parts):
        north.begin()
        for offset, short_by in parts:
            if short_by:
                assert refusal(lambda: north.part(offset, short_by)) == "bad_part"  # noqa: B023
            else:
                north.part(offset)
        assert north.rest().begin().path.read_bytes() == north.data
        transfers.discard_transfer(by=north.by)

    survives()


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("not_this_kind", lambda world: world.north.file.read_bytes()),
        ("wrong_custodian", lambda world: world.south.encode()),
        ("cut_off", lambda world: world.north.encode()[:-9]),
    ],
)
def test_a_wrong_file_is_refused_at_its_first_part_and_none_of_it_is_kept(world, code, make):
    sender = Sender(world.agree().north, make(world))
    sender.begin()
    assert refusal(lambda: sender.part(0)) == code
    assert (world.stored(), Transfer.objects.count()) == (set(), 0)
    assert world.audited("upload.refused") == [("north@example.org", {"custodian": "North", "cause": code})]


def test_damage_further_in_is_refused_at_the_end_and_the_earlier_upload_stays(world):
    earlier = world.agree().north.upload()
    data = bytearray(world.north.encode())
    data[100_000] ^= 1
    assert refusal(Sender(world.north, bytes(data)).rest().finish) == "altered"
    assert world.stored() == {earlier.path}
    assert Sender(world.north).rest().finish().number == 2


def test_a_client_that_asks_again_while_its_file_is_being_checked_gets_the_receipt(world, north, monkeypatch):
    while_verifying(monkeypatch, north.rest().finish)
    assert north.finish() == Upload.objects.get()
    assert not world.audited("upload.refused")


def test_a_disk_that_fills_up_keeps_room_for_the_database_and_the_parts_that_came(north, small_parts, monkeypatch):
    north.begin()
    north.part(0)
    usage = shutil.disk_usage("/")._replace(free=2 * small_parts)
    with monkeypatch.context() as patched, pytest.raises(RefusedError, match="No space left on device"):
        patched.setattr(shutil, "disk_usage", lambda path: usage)
        north.part(small_parts)
    assert north.begin().received_bytes == small_parts
    assert north.rest().finish().path.read_bytes() == north.data


def test_a_withdrawn_sign_off_holds_a_transfer_up_without_losing_it(world, north):
    north.rest()
    actions.withdraw_sign_off(by=world.south.member)
    for action in (north.begin, lambda: north.part(0), north.finish, world.north.upload):
        assert refusal(action) == "not_signed_off"
    world.sign_off()
    assert north.finish().state == Upload.State.CURRENT


def test_a_file_past_the_limit_or_the_free_space_is_refused_before_it_is_sent(north, settings, monkeypatch):
    usage = shutil.disk_usage("/")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert refusal(north.begin) == "not_stored"
    settings.MAX_UPLOAD_BYTES = 1000
    assert refusal(north.begin) == "too_large"
    assert refusal(lambda: transfers.begin_transfer("../people", 10, by=north.by)) == "not_this_kind"


def test_a_transfer_belongs_to_its_custodian(world, north):
    north.begin()
    north.by = world.south.member
    assert refusal(lambda: north.part(0)) == refusal(north.finish) == "no_transfer"
    north.by = world.coordinator
    for action in (north.begin, lambda: north.part(0), north.finish, lambda: transfers.discard_transfer(by=north.by)):
        with pytest.raises(PermissionDenied):
            action()


def leave_for_a_day(world):
    then = timezone.now() - transfers.KEPT
    Transfer.objects.update(created_at=then)
    world.project.files.update(written_at=then)


@pytest.mark.parametrize(
    "abandon",
    [
        leave_for_a_day,
        lambda world: transfers.discard_transfer(by=world.north.member),
        lambda world: Sender(world.north, world.north.encode(number=7)).begin(),
        lambda world: epochs.renew_secret([], by=world.coordinator),
    ],
)
def test_abandoned_parts_are_erased(world, north, small_parts, abandon):
    north.begin()
    path = north.part(0).path
    steps.sweep()
    assert world.stored() == {path}
    abandon(world)
    steps.sweep()
    assert not world.stored()
    assert refusal(lambda: north.part(small_parts)) == "no_transfer"
