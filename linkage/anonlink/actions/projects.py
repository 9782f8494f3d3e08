"""Creating and deleting a project, and taking its parties' CLKs."""

import threading
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from encoding.actions import schemas
from encoding.encoder.classic.clkhash.schema import ClkhashSchema
from encoding.encoder.errors import EncoderError
from encoding.encoder.schema import design
from projects import audit, vault
from projects.access import check_may_create_projects
from projects.errors import RefusedError
from projects.models import Project, StoredFile, User
from projects.models.credentials import digest_of, new_secret

from .. import access
from ..access import Caller
from ..clks import Clks
from ..models import AnonlinkProject, Party, ResultType
from . import runs

MOST_PARTIES = 32

_reading = threading.Lock()  # an upload is parsed whole, so a web process takes one at a time


def _options(linkage_schema: str) -> dict[str, Any]:
    return {"linkage_schema": linkage_schema, "source": "clks"}


def schema_of(linkage_schema: str) -> ClkhashSchema:
    try:
        schema = design("clkhash", (), 0, options=_options(linkage_schema))
    except EncoderError as error:
        raise RefusedError(str(error)) from None
    assert isinstance(schema, ClkhashSchema)
    return schema


@transaction.atomic
def create_project(
    schema: str, result_type: str, number_parties: int, name: str, notes: str, uses_blocking: bool, *, by: User
) -> tuple[AnonlinkProject, str, list[str]]:
    """Returns it with its result token and each party's update token, which cannot be had again."""
    check_may_create_projects(by)
    if not 2 <= number_parties <= MOST_PARTIES:
        raise RefusedError(f"A project has from 2 to {MOST_PARTIES} parties.")
    if number_parties > 2 and result_type != ResultType.GROUPS:
        raise RefusedError("With more than two parties, the result type must be groups.")
    result_token, update_tokens = new_secret(), [new_secret() for _ in range(number_parties)]
    project = AnonlinkProject.objects.create(
        owner=by,
        name=name,
        notes=notes,
        schema=schema,
        clk_bits=schema_of(schema).bits,
        result_type=result_type,
        uses_blocking=uses_blocking,
        result_digest=digest_of(result_token),
    )
    for index, token in enumerate(update_tokens):
        project.parties.create(index=index, update_digest=digest_of(token))
    audit.record("project.created", project, who=by.email, parties=number_parties, result_type=result_type)
    return project, result_token, update_tokens


@transaction.atomic
def replace_update_token(party: Party, *, by: Caller) -> str:
    """For one that was lost, or sent to the wrong person."""
    access.check_analyst(by)
    access.hold(by.project)
    token = new_secret()
    if not by.project.parties.filter(pk=party.pk, records=None).update(update_digest=digest_of(token)):
        raise RefusedError(f"{party} has already uploaded.")
    audit.record("update_token.replaced", by.project, who=by.name, party=party.index)
    return token


def upload(read: Callable[[], Clks], *, by: Caller) -> str:
    """Returns the receipt token. `read` is called only for a party that may upload; a refusal leaves that so."""
    project, receipt = by.project, new_secret()
    access.uploading_party(by)
    try:
        with vault.incoming(project) as draft:
            records = _store(read, draft, project.uses_blocking)
            with transaction.atomic():
                access.hold(project)
                party = access.uploading_party(by)
                party.records, party.uploaded_at, party.receipt_digest = records, timezone.now(), digest_of(receipt)
                party.save()
                draft.replace(party.path)
                audit.record("upload.accepted", project, who=by.name, records=records)
                runs.start_waiting(project)
    except EncoderError as error:
        raise RefusedError(str(error)) from None
    except OSError as error:
        raise RefusedError(f"The site could not store the upload ({error.strerror}). Try again.", "storage") from None
    return receipt


def _store(read: Callable[[], Clks], path: vault.Path, uses_blocking: bool) -> int:
    with _reading:
        clks = read()
    if uses_blocking and not len(clks.keys.rows):
        raise RefusedError("This project uses blocking, and the upload has no block ids.", "blocks")
    if len(clks.keys.rows) and not uses_blocking:
        raise RefusedError("This project does not use blocking, and the upload has block ids.", "blocks")
    clks.write(path)
    return len(clks.table)


@transaction.atomic
def delete_project(*, by: Caller) -> None:
    """One transaction destroys every file's key. A worker's step goes with its run, so it can publish nothing."""
    access.check_analyst(by)
    access.hold(project := by.project)
    for rows in (project.runs, project.anonlink_runs, project.parties):
        rows.all().delete()
    vault.folder(project).erase()
    AnonlinkProject.objects.filter(pk=project.pk).update(owner=None, name="", notes="", schema="", result_digest="")
    audit.record("project.deleted", project, who=by.name)


def sweep() -> None:
    """Erases what a process wrote for a project as it was deleted, and was killed before it could take back."""
    StoredFile.objects.filter(project__in=AnonlinkProject.objects.filter(owner=None)).erase()


@transaction.atomic
def create_full_project(*, by: Caller) -> Project:
    """With the same linkage schema. No CLK is carried over: the parties have not signed off that project's terms."""
    access.check_analyst(by)
    access.hold(project := by.project)
    assert project.owner
    population = project.parties.aggregate(records=Sum("records", default=0))["records"]
    purpose, options = f"To link the files of “{project}” again, with review.", _options(project.schema)
    audit.record("full_project.created", project, who=by.name)
    return schemas.create_project(
        str(project), purpose, (), population, by=project.owner, encoding="clkhash", options=options
    )
