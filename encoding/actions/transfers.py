"""Uploads that arrive in parts, so that a dropped connection costs one part at most.

A client begins, sends parts from where the site says that it stands, and finishes. Each call can safely be repeated.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Protocol

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from encoding.encoder.container import Cause, RefusedFileError
from encoding.encoder.upload_file import verify_start
from encoding.models import Transfer, Upload
from projects import access, audit, vault
from projects.errors import RefusedError
from projects.models import Membership

from .uploads import open_pack, refusals_audited, take_file

KEPT = timedelta(hours=24)  # after the latest part


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


def begin_transfer(checksum: str, size_bytes: int, *, by: Membership) -> Transfer:
    """The same checksum and size resume the custodian's unfinished transfer. Any others take its place."""
    custodian = access.own_custodian(by)
    with refusals_audited(by), transaction.atomic():
        by.project.lock()
        open_pack(by)
        if not re.fullmatch("[0-9a-f]{64}", checksum) or size_bytes < 1:
            raise RefusedError("This is not a Veilmatch upload file.", Cause.NOT_THIS_KIND)
        if size_bytes > settings.MAX_UPLOAD_BYTES:
            limit = f"{settings.MAX_UPLOAD_BYTES / 10**6:,g} MB"
            raise RefusedError(f"This file is larger than the site's limit of {limit}.", "too_large")
        if Upload.objects.current(by.project).filter(custodian=custodian, checksum=checksum).exists():
            raise RefusedError("The site has accepted this file already. There is nothing to send.", Cause.OLD_NUMBER)
        own = Transfer.objects.filter(custodian=custodian)
        if resumed := own.filter(checksum=checksum, size_bytes=size_bytes).first():
            return resumed
        if not vault.has_room(size_bytes):
            raise RefusedError("The site has too little disk space for this file. Tell its operator.", "not_stored")
        for replaced in own:
            replaced.erase()
        transfer = Transfer.objects.create(custodian=custodian, checksum=checksum, size_bytes=size_bytes)
        transfer.path.write_bytes(b"")
        # Not the checksum: were this some other file, that would be 32 bytes of it, and the trail is for ever.
        audit.record("upload.begun", by, custodian=custodian.name, size_bytes=size_bytes)
        return transfer


def send_part(checksum: str, offset: int, stream: Stream, *, by: Membership) -> Transfer:
    """A part that does not start where the file ends is passed over, and the answer says where it does end."""
    access.own_custodian(by)
    data = _read_part(stream)  # before any refusal, which a client that is still sending would not hear
    transfer = _transfer(checksum, by)
    if not 0 < len(data) == (due := min(transfer.part_bytes, transfer.size_bytes - offset)):
        raise RefusedError(f"A part at this offset must have {max(due, 0):,} bytes, not {len(data):,}.", "bad_part")
    with refusals_audited(by):
        pack = open_pack(by)
        if offset == transfer.received_bytes == 0:
            with _dropped_if_refused(transfer):
                verify_start(data, transfer.size_bytes, pack)
        transfer.path.append(data, at=offset)
    return transfer


def finish_transfer(checksum: str, *, by: Membership) -> Upload:
    """Verify the whole file. A client that missed the answer asks again, and gets the same receipt."""
    custodian = access.own_custodian(by)
    accepted = Upload.objects.current(by.project).filter(custodian=custodian, checksum=checksum)
    if upload := accepted.first():
        return upload
    transfer = _transfer(checksum, by)
    with refusals_audited(by):
        try:
            return _finish(transfer, by)
        except (OSError, RefusedError, RefusedFileError):
            if upload := accepted.first():  # an earlier request took the file from under this one
                return upload
            raise


def _finish(transfer: Transfer, by: Membership) -> Upload:
    if missing := transfer.size_bytes - transfer.received_bytes:
        raise RefusedError(f"The site still lacks {missing:,} bytes of this file. Send them first.", "incomplete")
    with _dropped_if_refused(transfer):
        upload = take_file(transfer.path, open_pack(by), by)
    transfer.erase()
    return upload


@transaction.atomic
def discard_transfer(*, by: Membership) -> None:
    custodian = access.own_custodian(by)
    if not (transfer := Transfer.objects.filter(custodian=custodian).first()):
        raise RefusedError("There is no unfinished upload.", "no_transfer")
    transfer.erase()
    audit.record("upload.discarded", by, custodian=custodian.name)


def erase_abandoned_transfers() -> None:
    oldest = timezone.now() - KEPT
    for transfer in Transfer.objects.filter(created_at__lt=oldest):
        if not transfer.path.exists() or transfer.path.stat().written_at < oldest:
            transfer.erase()


def _read_part(stream: Stream) -> bytes:
    try:
        return stream.read(Transfer.part_bytes + 1)
    except OSError:  # the connection dropped
        return b""


def _transfer(checksum: str, by: Membership) -> Transfer:
    if not (transfer := Transfer.objects.filter(custodian=by.custodian, checksum=checksum).first()):
        raise RefusedError(
            "This upload was discarded, or another file or a new epoch has taken its place. Send the file again.",
            "no_transfer",
        )
    return transfer


@contextmanager
def _dropped_if_refused(transfer: Transfer) -> Iterator[None]:
    """Only for a fault in the file itself. One that must wait for a sign-off need not be sent again."""
    try:
        yield
    except RefusedFileError:
        transfer.erase()
        raise
