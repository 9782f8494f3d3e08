"""Taking in uploads, and erasing those that are no longer wanted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from shutil import copyfileobj
from typing import IO

from django.db import transaction

from encoding.encoder.container import Cause, RefusedFileError
from encoding.encoder.holding import Holding
from encoding.encoder.manifest import write_manifest
from encoding.encoder.pack import Pack
from encoding.encoder.upload_file import Upload as UploadFile
from encoding.encoder.upload_file import open_upload, verify_upload
from encoding.models import Upload
from projects import access, audit, vault
from projects.errors import RefusedError
from projects.models import Membership

from .agreement import current_pack

MOST_UPDATES = 12  # kept as files of their own


def send_upload(file: IO[bytes], *, by: Membership) -> Upload:
    """Take a whole file in one request. After a refusal, nothing of it is kept."""
    with refusals_audited(by), vault.incoming(by.project) as draft:
        pack = open_pack(by)
        with draft.open("wb") as sink:
            copyfileobj(file, sink)
        return take_file(draft, pack, by)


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
    """Verify a file and move it, to be the custodian's current upload. That is slow, so open no transaction."""
    base = current_upload(by) if verify_upload(path, pack).increment else None
    file = open_upload(path)
    if file.header.increment:
        Holding([*(holding(base).uploads if base else ()), file]).check()
    return _accept(path, file, base, by)


@transaction.atomic
def _accept(path: vault.Path, file: UploadFile, base: Upload | None, by: Membership) -> Upload:
    by.project.lock()
    pack, header, current = current_pack(by), file.header, current_upload(by)
    if pack.epoch != header.epoch:
        raise RefusedError("A new epoch began while this file arrived. Agree the new secret first.", Cause.WRONG_EPOCH)
    access.check_signed_off(by.project)
    if current and current.checksum == file.checksum:
        return current  # it was sent twice at once
    if header.number <= pack.own.last_upload or base not in (None, current):
        raise RefusedError(f"Another upload for {pack.own.name} arrived at the same time, and stays.", Cause.OLD_NUMBER)

    Upload.objects.held().filter(custodian=by.custodian).update(
        state=Upload.State.UPDATED if base else Upload.State.REPLACED
    )
    changes = asdict(header.increment.changes) if header.increment else {}
    facts = {"number": header.number, "records": header.held_records, "checksum": file.checksum, **changes}
    upload = by.project.epochs.latest().uploads.create(
        custodian=access.own_custodian(by),
        size_bytes=path.stat().st_size,
        extract_check=header.extract_check.hex(),
        base=base,
        **facts,
    )
    audit.record("upload.accepted", by, custodian=pack.own.name, **facts)
    path.replace(upload.path)
    return upload


def current_upload(member: Membership) -> Upload | None:
    return Upload.objects.current(member.project).filter(custodian=access.own_custodian(member)).first()


def holding(upload: Upload) -> Holding:
    return Holding([open_upload(each.path) for each in upload.chain()])


def download_manifest(*, by: Membership) -> tuple[Upload, IO[bytes]]:
    """What the encoder needs to work out an update of the member's own custodian's latest upload."""
    if not (upload := current_upload(by)):
        raise RefusedError("The site holds no upload of yours to update. Send the whole file.", "no_upload")
    file = vault.local_file()
    try:
        write_manifest(holding(upload), file)
    except OSError as error:
        message = f"The site could not make the manifest: {error.strerror}. Try again, or tell its operator."
        raise RefusedError(message, "not_stored") from None
    audit.record("manifest.downloaded", by, custodian=upload.custodian.name, number=upload.number)
    file.seek(0)
    return upload, file


def needs_merging(upload: Upload) -> bool:
    return upload.holds_stale_records or len(upload.chain()) > 1 + MOST_UPDATES


def merge_chain(upload: Upload, merged: vault.Path) -> None:
    """The folder `merged` takes the place of the files of this upload and of all that it builds on.

    The caller holds the project's lock.
    """
    for earlier in upload.chain()[:-1]:
        Upload.objects.filter(pk=earlier.pk).update(state=Upload.State.REPLACED)
        erase_upload(earlier)
    merged.replace(upload.folder)
    Upload.objects.filter(pk=upload.pk).update(base=None)


@transaction.atomic
def erase_upload(upload: Upload) -> None:
    if Upload.objects.filter(pk=upload.pk, state=Upload.State.REPLACED).update(state=Upload.State.ERASED):
        upload.folder.erase()
        audit.record("upload.erased", upload.epoch.project, custodian=upload.custodian.name, number=upload.number)
