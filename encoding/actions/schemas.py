"""Creating a project with its schema, and each later version of that schema."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from django.db import transaction
from django.shortcuts import get_object_or_404

from encoding.encoder.classic.clkhash.schema import DOCUMENT, ClkhashSchema
from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Field
from encoding.encoder.options import OptionError, Values
from encoding.encoder.schema import DEFAULT_ENCODING, Schema, design
from encoding.models import Epoch, Profile, SchemaVersion
from encoding.schema_file import SchemaFile
from projects import access, actions, audit
from projects.errors import RefusedError
from projects.models import Membership, Project, User

from .agreement import as_refusal
from .epochs import start_epoch

MAX_STAND_INS = 200
MAX_STAND_IN_LENGTH = 100


@dataclass(frozen=True)
class Choices:
    """What a coordinator decides. The rest of a schema follows from these and the profiles."""

    fields: tuple[Field, ...]
    population: int
    stand_ins: tuple[str, ...] = ()
    encoding: str = DEFAULT_ENCODING
    options: Values = field(default_factory=dict)  # of that encoding; those left out have their defaults

    @classmethod
    def of(cls, schema: Schema) -> Self:
        return cls(schema.fields, schema.population, schema.stand_ins, schema.encoding, schema.options)

    def design(self, profiles: Sequence[Profile] = ()) -> Schema:
        """Takes about a second, so call it outside any transaction."""
        stand_ins = sorted({" ".join(value.split()) for value in self.stand_ins} - {""})
        if len(stand_ins) > MAX_STAND_INS or not all(
            len(value) <= MAX_STAND_IN_LENGTH and value.isprintable() for value in stand_ins
        ):
            raise RefusedError(
                f"Give at most {MAX_STAND_INS} stand-ins, each of at most {MAX_STAND_IN_LENGTH} printable characters.",
                "bad_stand_ins",
            )
        spectra = [profile.counts.spectrum for profile in profiles]
        small_groups = [(profile.counts.people, profile.counts.small_groups) for profile in profiles]
        try:
            return design(
                self.encoding,
                self.fields,
                self.population,
                options=self.options,
                stand_ins=stand_ins,
                spectra=spectra,
                small_groups=small_groups,
            )
        except OptionError as error:
            raise BadOptionError(error) from None
        except EncoderError as error:
            raise RefusedError(str(error)) from None


class BadOptionError(RefusedError):
    def __init__(self, error: OptionError) -> None:
        super().__init__(str(error), "bad_option")
        self.option = error.option


def create_project(
    name: str, purpose: str, fields: Iterable[Field], population: int, *, by: User, **more: Any
) -> Project:
    """`more` are the other `Choices`."""
    access.check_may_create_projects(by)
    schema = Choices(tuple(fields), population, **more).design()
    with transaction.atomic():
        coordinator = actions.create_project(name, purpose, by=by)
        version = _add_version(schema, "The project was created.", [], coordinator)
        coordinator.project.epochs.create(number=1, version=version)
        _record(version, coordinator)
    return coordinator.project


def change_schema(fields: Iterable[Field], population: int, *, by: Membership, **more: Any) -> SchemaVersion:
    """`more` are the other `Choices`. The rules are fitted to the profiles that are in."""
    access.check_coordinator(by)
    seen = by.project.epochs.latest()
    schema = Choices(tuple(fields), population, **more).design(seen.profiles)
    if Choices.of(schema) == Choices.of(seen.schema):
        raise RefusedError("That is the project's schema already.")
    with transaction.atomic():
        check_unchanged(seen, by)
        return adopt(schema, "The schema changed.", seen.profile_ids, by)


def refit_schema(*, by: Membership) -> SchemaVersion:
    """Fit the rules to profiles that came after key agreement began. Unless they stay the same, a new epoch starts."""
    access.check_coordinator(by)
    seen = by.project.epochs.latest()
    if not seen.can_be_refitted:
        raise RefusedError("The rules are already fitted to every profile that is in.")
    schema = Choices.of(seen.schema).design(seen.profiles)
    with transaction.atomic():
        check_unchanged(seen, by)
        return adopt(schema, "The rules were fitted to the latest profiles.", seen.profile_ids, by)


def read_schema(data: bytes, now: Choices) -> Choices:
    """One of ours, whose rules are not taken over as they were fitted to other files, or a clkhash linkage schema."""
    if text := _linkage_schema(data):
        options = now.options if now.encoding == ClkhashSchema.encoding else {}
        choices = replace(now, encoding=ClkhashSchema.encoding, options={**options, DOCUMENT.name: text})
        choices.design()  # so that a fault is told at once
        return choices
    with as_refusal():
        return Choices.of(SchemaFile.from_bytes(data).schema)


def _linkage_schema(data: bytes) -> str | None:
    text = data.decode(json.detect_encoding(data), "replace")
    return text if '"clkConfig"' in text else None  # in a file of ours, its quotation marks would be escaped


def import_schema(data: bytes, *, by: Membership) -> SchemaVersion:
    access.check_coordinator(by)
    return change_schema(**vars(read_schema(data, Choices.of(by.project.epochs.latest().schema))), by=by)


def get_version(member: Membership, number: int | None) -> SchemaVersion:
    """None means the current one."""
    access.check_partner(member)
    versions = member.project.schema_versions
    return versions.latest() if number is None else get_object_or_404(versions, number=number)


def export_schema(number: int | None = None, *, by: Membership) -> bytes:
    version = get_version(by, number)
    audit.record("schema.exported", by, version=version.number)
    return SchemaFile(version.schema).to_bytes()


def check_unchanged(seen: Epoch, by: Membership) -> Epoch:
    """Takes the project's lock, and makes sure that rules worked out from `seen` still hold."""
    by.project.lock()
    access.check_open(by.project)
    now = by.project.epochs.latest()
    if (now.version_id, now.profile_ids, now.begun) != (seen.version_id, seen.profile_ids, seen.begun):
        raise RefusedError("The schema, a profile or key agreement changed just now. Try again.", "changed_meanwhile")
    return now


def adopt(schema: Schema, reason: str, fitted_to: list[str], by: Membership) -> SchemaVersion:
    """The caller holds the project's lock."""
    version = by.project.schema_versions.latest()
    if version.schema.hash == schema.hash:
        version.fitted_to = fitted_to
        version.save(update_fields=["fitted_to"])
        audit.record("schema.kept", by, version=version.number)
        return version
    version = _add_version(schema, reason, fitted_to, by)
    start_epoch(by, reason, version=version)
    _record(version, by)
    return version


def _add_version(schema: Schema, reason: str, fitted_to: list[str], by: Membership) -> SchemaVersion:
    versions = by.project.schema_versions
    return versions.create(
        number=versions.count() + 1,
        schema_json=schema.to_dict(),
        author=by.user.email,
        reason=reason,
        fitted_to=fitted_to,
    )


def _record(version: SchemaVersion, by: Membership) -> None:
    schema = version.schema
    actions.record_schema(version.number, version.terms, [(each.value, each.label) for each in schema.fields], by=by)
    details = {"encoding": schema.encoding, "fields": ", ".join(schema.fields), "hash": schema.hash}
    audit.record("schema.set", by, version=version.number, population=schema.population, **details)
