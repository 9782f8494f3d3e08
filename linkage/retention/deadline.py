"""How long the custodians have agreed that their encodings may be kept."""

from collections import defaultdict
from datetime import date

from django.utils import timezone

from projects.models import Project, Setup


def agreed_end(project: Project) -> date | None:
    """The end date of the latest set-up that all have signed. A coordinator alone cannot put it off.

    The trail is asked, so that withdrawing a sign-off never brings back a date that has passed.
    """
    signers = defaultdict(set)
    for details in project.audit_entries.filter(event="setup.signed").values_list("details", flat=True):
        signers[details["version"]].add(details["custodian"])
    for setup in project.setups.filter(number__in=signers):
        if signers[setup.number].issuperset(entry["name"] for entry in setup.roster):
            return setup.end_date
    return None


def at_risk_after(setup: Setup) -> date | None:
    """The agreed end date, while it is still to come and this set-up's later one is waiting for sign-offs."""
    agreed = None if setup.signed_off else agreed_end(setup.project)
    return agreed if agreed and setup.end_date and timezone.localdate() <= agreed < setup.end_date else None
