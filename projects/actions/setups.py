"""Changing a project's set-up, and signing it off."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from typing import Any

from django.db import transaction
from django.utils import timezone

from projects import access, audit
from projects.errors import RefusedError
from projects.models import Custodian, Membership, Setup
from projects.models.setups import Level, Review

from .roster import current_custodians

_EPSILONS, _DELTAS = (0.01, 100), (1e-15, 0.001)


@transaction.atomic
def change_setup(
    purpose: str,
    legal_basis: str,
    ethics_reference: str,
    end_date: date,
    results_for: Collection[Custodian],
    summary_for: Collection[Custodian],
    *,
    by: Membership,
    **options: Any,
) -> Setup:
    """`options` are among `Setup.OPTIONS`. Those that are left out stay as they are."""
    access.check_coordinator(by)
    by.project.lock()
    old = by.project.setups.latest()
    if not (purpose and legal_basis and ethics_reference):
        raise RefusedError("A set-up needs a purpose, a legal basis and an ethics reference.")
    if end_date < timezone.localdate() and end_date != old.end_date:
        raise RefusedError("The end date has passed. Give today's date or a later one.")
    custodians = list(current_custodians(by.project))
    if not {*results_for, *summary_for} <= set(custodians):
        raise RefusedError("Only this project's custodians can receive results or the summary.")
    texts = {"purpose": purpose, "legal_basis": legal_basis, "ethics_reference": ethics_reference}
    texts = {name: text.replace("\r\n", "\n") for name, text in texts.items()}  # a browser's line ends are no change
    roster = [_entry(custodian, custodian in results_for, custodian in summary_for) for custodian in custodians]
    terms = {**texts, "end_date": end_date, "roster": roster, **_checked_options(old, options)}
    if terms["level"] == Level.COUNTS and (results_for or terms["shows_links"]):
        raise RefusedError("With counts only, no custodian receives results or learns which of its records linked.")
    if not (setup := _revise(by, "The coordinator edited the set-up.", **terms)):
        raise RefusedError("Nothing has changed, so the sign-offs stand.")
    return setup


def _checked_options(old: Setup, changes: Mapping[str, Any]) -> dict[str, Any]:
    options = {name: getattr(old, name) for name in Setup.OPTIONS} | dict(changes)
    fields = [name for name, _ in old.schema_fields]
    if unknown := [name for name in options["disclosable"] if name not in fields]:
        raise RefusedError(f"Only the schema's fields can be disclosed, and “{unknown[0]}” is not one of them.")
    if options["disclosable"] and options["review"] == Review.NONE:
        raise RefusedError("Values are disclosed only to reviewers. Choose review, or no fields to disclose.")
    if options["disclosable"] and not options["disclosure_budget"]:
        raise RefusedError("Give the most values that each custodian may disclose, or choose no fields to disclose.")
    return options | _disclosure(fields, options["disclosable"], options["disclosure_budget"]) | _analysis(**options)


def _analysis(level: str, analyst: str, epsilon: float | None, delta: float | None, **_: Any) -> dict[str, Any]:
    if level != Level.TABLE:
        return {"analyst": "", "epsilon": None, "delta": None}
    if not analyst:
        raise RefusedError("A link table is for a named analyst. Give their email address.")
    for name, value, (least, most) in (("an epsilon", epsilon, _EPSILONS), ("a delta", delta, _DELTAS)):
        if value is None or not least <= value <= most:
            raise RefusedError(f"The analyst's privacy budget needs {name} from {least:g} to {most:g}.")
    return {"analyst": analyst.lower(), "epsilon": float(epsilon or 0), "delta": delta}


def _disclosure(fields: Iterable[str], wanted: Collection[str], budget: int) -> dict[str, Any]:
    """In one form only, so that the order of ticks, or a budget for nothing, is no change."""
    disclosable = [name for name in fields if name in wanted]
    return {"disclosable": disclosable, "disclosure_budget": budget if disclosable else 0}


@transaction.atomic
def record_schema(
    version: int, settings: Mapping[str, str], fields: Iterable[tuple[str, str]] = (), *, by: Membership
) -> None:
    """`settings` are what custodians read and sign. While they stay the same, so do the sign-offs.

    `fields` are the name and label of each field that could be disclosed.
    """
    by.project.lock()
    old, schema, labels = by.project.setups.latest(), [*map(list, settings.items())], dict(fields)
    if schema != old.schema:
        terms = {"schema_version": version, "schema": schema, "schema_fields": [*map(list, labels.items())]}
        _revise(by, "The schema was set.", **terms, **_disclosure(labels, old.disclosable, old.disclosure_budget))


def follow_roster(reason: str, *, by: Membership) -> None:
    """A custodian that joins is down for any results of its own, and not for the summary. The caller holds the lock."""
    old = by.project.setups.latest()
    before, results = {entry["id"]: entry for entry in old.roster}, old.level != Level.COUNTS
    roster = [before.get(str(each.pk)) or _entry(each, results, False) for each in current_custodians(by.project)]
    _revise(by, reason, roster=roster)


def _entry(custodian: Custodian, results: bool, summary: bool) -> dict[str, Any]:
    return {"id": str(custodian.pk), "name": custodian.name, "results": results, "summary": summary}


def _revise(by: Membership, reason: str, **changes: Any) -> Setup | None:
    old = by.project.setups.latest()
    changed = old.differences(changes)
    if not changed:
        return None
    number, voided = old.number + 1, len(old.signed)
    if not by.project.audit_entries.filter(event="setup.signed").exists():  # the trail remembers withdrawn ones too
        number = old.number
        old.delete()
    new = by.project.setups.create(number=number, reason=reason, **old.terms | changes)
    parts = ", ".join(changed).replace("_", " ")
    audit.record("setup.changed", by, version=new.number, changed=parts, voided=voided, hash=new.hash)
    return new


@transaction.atomic
def sign_off(setup_hash: str, *, by: Membership) -> None:
    """The hash is that of the version which the signer read, so a change in the meantime is never signed unseen."""
    custodian = access.own_custodian(by)
    by.project.lock()
    setup = access.check_open(by.project)
    if setup.hash != setup_hash:
        raise RefusedError("The set-up changed while you were reading it. Read the new version.", "setup_changed")
    if not setup.complete:
        raise RefusedError("The coordinator has not completed the set-up yet.")
    if setup.signed_by(custodian):
        raise RefusedError(f"{custodian} has already signed off this version.")
    setup.sign_offs.create(custodian=custodian, name=by.user.name, email=by.user.email)
    audit.record("setup.signed", by, custodian=custodian.name, version=setup.number, hash=setup.hash)


@transaction.atomic
def withdraw_sign_off(*, by: Membership) -> None:
    custodian = access.own_custodian(by)
    by.project.lock()
    setup = by.project.setups.latest()
    if not setup.sign_offs.filter(custodian=custodian).delete()[0]:
        raise RefusedError(f"{custodian} has not signed off this version.")
    audit.record("sign_off.withdrawn", by, custodian=custodian.name, version=setup.number)
