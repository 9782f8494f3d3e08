"""Taking in uploads, and erasing those that are no longer wanted."""

from collections.abc import Iterator
from contextlib import contextmanager
from shutil import copyfileobj
from typing import IO
from uuid import uuid4

from django.db import transaction

from encoding.encoder.container import Cause, RefusedFileError
from encoding.encoder.pack import Pack
from encoding.encoder.upload_file import open_upload, verify_upload
from encoding.models import Upload
from projects import access, audit, vault
from projects.errors import RefusedError
from projects.models import Membership

from .agreement import current_pack


def send_upload(file: IO[bytes], *, by: Membership) -> Upload:
    """Take a whole file in one request. After a refusal, nothing of it is kept."""
    draft = vault.folder(by.project) / f"incoming/{uuid4()}"
    try:
        with refusals_audited(by):
            pack = open_pack(by)
            with draft.open("wb") as sink:
                copyfileobj(file, sink)
            return take_file(draft, pack, by)
    finally:
        draft.erase()


@contextmanager
def refusals_audited(by: Membership) -> Iterator[None]:
    """Turns whatever is wrong with a file, or with storing it, into a refusal that the trail records."""
    custodian = access.own_custodian(by)
    try:
        try:
            yield
        except RefusedFileError as error:
            raise RefusedError(str(error), error.cause) from None
        except OSError as error:
            cause = error.strerror or "the connection broke"
            message = f"The site could not store the file: {cause}. Try again, or tell its operator."
            raise RefusedError(message, "not_stored") from None
    except RefusedError as refusal:
        audit.record("upload.refused", by, custodian=custodian.name, cause=refusal.code)
        raise


def open_pack(by: Membership) -> Pack:
    """The member's pack, if the project is taking uploads."""
    pack = current_pack(by)
    access.check_signed_off(by.project)
    if not pack.confirmed:
        raise RefusedError("Uploads open when every custodian has confirmed the safety code.", Cause.NOT_AGREED)
    return pack


def take_file(path: vault.Path, pack: Pack, by: Membership) -> Upload:
    """Verify a file and move it, to be the custodian's one current upload. That is slow, so open no transaction."""
    verify_upload(path, pack)
    return _accept(path, pack, by)


@transaction.atomic
def _accept(path: vault.Path, verified_with: Pack, by: Membership) -> Upload:
    by.project.lock()
    pack, file = current_pack(by), open_upload(path)
    if pack.epoch != verified_with.epoch:
        raise RefusedError("A new epoch began while this file arrived. Agree the new secret first.", Cause.WRONG_EPOCH)
    access.check_signed_off(by.project)
    if same := Upload.objects.current(by.project).filter(custodian=by.custodian, checksum=file.checksum).first():
        return same  # sent twice at once
    if file.header.number <= pack.own.last_upload:
        raise RefusedError(f"Another upload for {pack.own.name} arrived at the same time, and stays.", Cause.OLD_NUMBER)

    Upload.objects.current(by.project).filter(custodian=by.custodian).update(state=Upload.State.REPLACED)
    upload = by.project.epochs.latest().uploads.create(
        custodian=access.own_custodian(by),
        number=file.header.number,
        records=file.header.records,
        size_bytes=path.stat().st_size,
        checksum=file.checksum,
        extract_check=file.header.extract_check.hex(),
    )
    audit.record(
        "upload.accepted",
        by,
        custodian=pack.own.name,
        number=upload.number,
        records=upload.records,
        checksum=upload.checksum,
    )
    path.replace(upload.path)
    return upload


@transaction.atomic
def erase_upload(upload: Upload) -> None:
    if Upload.objects.filter(pk=upload.pk, state=Upload.State.REPLACED).update(state=Upload.State.ERASED):
        upload.folder.erase()
        audit.record("upload.erased", upload.epoch.project, custodian=upload.custodian.name, number=upload.number)
