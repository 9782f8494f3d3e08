"""The grid of fields by custodian, as one member may see it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import floor

from django.forms import Form
from django.forms.boundfield import BoundWidget

from projects.models import Membership

from .actions.profiles import visible_profiles
from .encoder.fields import Field, Part
from .encoder.schema import shared_fields
from .encoder.shared_profile import SharedProfile
from .models import Epoch


@dataclass(frozen=True)
class Row:
    field: Field
    used: bool
    percents: list[int | None]  # by column; None without a profile
    checkbox: BoundWidget | None


class Grid:
    def __init__(self, epoch: Epoch, me: Membership, form: Form | None = None) -> None:
        seen = {profile.custodian_id: profile.counts for profile in visible_profiles(me)}
        seats = [seat for seat in epoch.roster if me.coordinates or seat.custodian == me.custodian]
        self.columns = [(seat, seen.get(seat.custodian_id)) for seat in seats]
        used = epoch.schema.fields
        boxes = {box.data["value"]: box for box in form["held"].subwidgets} if form else {}
        self.rows = [
            Row(
                field,
                field in used,
                [floor(round(100 * counts.completeness(field), 6)) if counts else None for _, counts in self.columns],
                boxes.get(field),
            )
            for field in Field
            if form or field in used or any(field in counts.filled for counts in seen.values())
        ]
        self.shared = held_by_two(seen.values())
        self.could_add = [field for field in self.shared if not _covers(used, field.parts)]
        self.unshared = unshared_fields(epoch) if me.coordinates else []


def unshared_fields(epoch: Epoch) -> list[Field]:
    """The schema's fields that fewer than two custodians hold. Nobody can tell until every profile is in."""
    if epoch.alone or not epoch.has_enough_custodians or len(epoch.profiles) < len(epoch.roster):
        return []
    shared = held_by_two(profile.counts for profile in epoch.profiles)
    return [field for field in epoch.schema.fields if not _covers(shared, field.parts[:1])]


def held_by_two(profiles: Iterable[SharedProfile]) -> list[Field]:
    shared = shared_fields(profile.fields for profile in profiles)
    return [field for field in shared if field != Field.BIRTH_YEAR or Field.BIRTH_DATE not in shared]


def _covers(fields: Iterable[Field], parts: Iterable[Part]) -> bool:
    """By parts, because a birth date and a birth year have one in common."""
    return {part for field in fields for part in field.parts}.issuperset(parts)
