"""Custodians' profiles, which the schema's rules are fitted to before a secret is drawn."""

from contextlib import suppress

from django.db import transaction

from encoding.encoder.shared_profile import SharedProfile
from encoding.models import Epoch, Profile
from projects import access, audit
from projects.errors import RefusedError
from projects.models import Custodian, Membership

from . import schemas
from .agreement import as_refusal

_TRIES = 5


def send_profile(data: bytes, *, by: Membership) -> Profile:
    """Until the epoch has begun, this refits the rules. Later it leaves that to the coordinator."""
    custodian = access.own_custodian(by)
    with as_refusal():
        counts = SharedProfile.from_bytes(data)
    for _ in range(_TRIES - 1):  # another custodian's profile may arrive while the rules are worked out
        try:
            return _keep(counts, custodian, by)
        except RefusedError as refusal:
            if refusal.code != "changed_meanwhile":
                raise
    return _keep(counts, custodian, by)


def _keep(counts: SharedProfile, custodian: Custodian, by: Membership) -> Profile:
    seen = by.project.epochs.latest()
    held = {seat.custodian: seat.profile for seat in seen.roster}
    if custodian not in held:
        raise RefusedError(f"{custodian} has left the project.")
    if (earlier := held[custodian]) and earlier.counts == counts:
        return earlier
    profile = held[custodian] = Profile(custodian_id=custodian.pk, counts_json=counts.to_dict())
    profiles, schema = [each for each in held.values() if each], None
    if seen.schema.is_fitted and not seen.begun:
        with suppress(RefusedError):  # files too thin for any rule: the coordinator needs the profile to see why
            schema = schemas.Choices.of(seen.schema).design(profiles)
    with transaction.atomic():
        schemas.check_unchanged(seen, by)
        if schema:  # first, because this profile may be the one that lets the epoch begin
            reason = f"The rules were fitted to the profile of {custodian}."
            schemas.adopt(schema, reason, [str(each.pk) for each in profiles], by)
        Profile.objects.filter(custodian=custodian).delete()
        profile.save()
        audit.record("profile.sent", by, custodian=custodian.name, records=counts.records)
    return profile


@transaction.atomic
def skip_profiles(*, by: Membership) -> None:
    """Let the custodians draw a secret without the profiles that are missing, now and in later epochs."""
    access.check_coordinator(by)
    by.project.lock()
    access.check_open(by.project)
    epoch = by.project.epochs.latest()
    if not (awaited := epoch.awaited_profiles):
        raise RefusedError("No profile is being waited for.")
    Epoch.objects.filter(pk=epoch.pk).update(skips_profiles=True)
    audit.record("profiles.skipped", by, custodians=", ".join(map(str, awaited)))


def visible_profiles(member: Membership) -> list[Profile]:
    """A profile is for the coordinators. A custodian sees only its own."""
    access.check_partner(member)
    profiles = member.project.epochs.latest().profiles
    return [profile for profile in profiles if member.coordinates or profile.custodian == member.custodian]
