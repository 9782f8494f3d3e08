"""From a finished run to a release that every custodian has approved."""

from django.db import transaction
from django.utils import timezone

from encoding.encoder.release.files import Source
from linkage.actions.runs import has_current_inputs
from linkage.disclosure.actions import card_of
from linkage.models import Run
from linkage.release import access
from linkage.release.freezing import freeze
from linkage.release.models import Part, Release
from projects import audit, vault
from projects.access import check_coordinator, check_signed_off, own_custodian
from projects.errors import RefusedError
from projects.models import Membership, Role, Setup


def named_analyst(setup: Setup) -> Membership | None:
    return setup.project.memberships.filter(role=Role.ANALYST, user__email=setup.analyst).first()


def ready_to_propose(by: Membership) -> tuple[Setup, Membership, Run]:
    """The terms, the analyst and the run of the next release."""
    check_coordinator(by)
    if not by.project.setups.latest().releases:
        raise RefusedError("This project's set-up allows no link table.", "no_releases")
    setup = check_signed_off(by.project)
    if not (analyst := named_analyst(setup)):
        raise RefusedError(f"{setup.analyst}, whom the set-up names, has not joined as an analyst.", "no_analyst")
    if not card_of(analyst):
        raise RefusedError(f"{analyst.user} must first make a key file, and send its card.", "no_card")
    if waiting := by.project.releases.filter(state=Release.State.PROPOSED).first():
        raise RefusedError(f"{waiting} is still with the custodians. Wait for them, or revoke it.", "proposed")
    if not ((run := by.project.runs.finished().first()) and has_current_inputs(run)):
        raise RefusedError("A release needs a finished run of the latest uploads.", "no_run")
    return setup, analyst, run


def propose_release(*, by: Membership) -> Release:
    """Copies what it needs, since the next run erases this one's files. That is slow, so open no transaction."""
    ready = setup, analyst, run = ready_to_propose(by)
    assert setup.epsilon and setup.delta
    release = Release(
        project=by.project,
        number=by.project.releases.count() + 1,
        run_number=run.number,
        followed_run=run.number,
        analyst=analyst,
        analyst_name=analyst.user.name,
        analyst_email=setup.analyst,
        epsilon=setup.epsilon,
        delta=setup.delta,
    )
    try:
        with vault.incoming(by.project) as drafts:
            parts = _write_files(release, run, drafts)
            with transaction.atomic():
                by.project.lock()
                if ready_to_propose(by) != ready or by.project.releases.count() >= release.number:
                    raise RefusedError("The project changed meanwhile, so nothing was proposed.", "changed_meanwhile")
                release.save()
                Part.objects.bulk_create(parts)
                drafts.replace(release.folder)
                _record("release.proposed", by, release, run=run.number, budget=str(release.budget))
    except OSError as error:
        raise RefusedError(f"The site could not make the release: {error.strerror}. Try again.", "not_stored") from None
    return release


def _write_files(release: Release, run: Run, drafts: vault.Path) -> list[Part]:
    outcome, keys = run.outcome(), access.signing_keys(run.project)
    parts = [
        Part(
            release=release,
            custodian=upload.custodian,
            source=outcome.custodians.index(own := str(upload.custodian_id)),
            signing_key=keys[own],
            extract_check=upload.extract_check,
        )
        for upload in run.inputs()
    ]
    parts.sort(key=lambda part: part.source)
    sources = [Source(str(part.custodian_id), part.custodian.name, bytes.fromhex(part.signing_key)) for part in parts]
    table, lists = freeze(outcome, sources, str(run.project_id), release.number)
    if not table.header.persons:
        raise RefusedError(f"{run} found nobody in two files, so there is nothing to release.", "no_links")
    with (drafts / release.table_path.name).open("wb") as file:
        release.checksum = table.write(file).hex()
    for part, records in zip(parts, lists, strict=True):
        (drafts / part.path.name).write_bytes(records.tobytes())
    release.blocks = [block.to_dict() for block in table.header.blocks]
    release.schema_fields = [*outcome.schema.fields]
    return parts


@transaction.atomic
def approve_release(number: int, checksum: str, *, by: Membership) -> Release:
    custodian = own_custodian(by)
    release = access.open_release(by, number)
    if checksum != release.checksum:
        raise RefusedError(f"That is not the checksum of {release}. Read it again.", "wrong_checksum")
    waiting = release.parts.filter(approved_at=None)
    if not waiting.filter(custodian=custodian).update(approved_by=by.user.name, approved_at=timezone.now()):
        raise RefusedError(f"{release} needs no more approval from {custodian}.", "approved")
    _record("release.approved", by, release, custodian=custodian.name)
    if not waiting.exists():
        Release.objects.filter(pk=release.pk).update(state=Release.State.RELEASED, released_at=timezone.now())
        _record("release.released", by, release)
    return access.get_release(by, number)


def _record(event: str, by: Membership, release: Release, **details: str | int) -> None:
    audit.record(event, by, release=release.number, analyst=release.analyst_email, checksum=release.checksum, **details)
