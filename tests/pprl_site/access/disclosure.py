"""Reviewers' cards, and batches of disclosures."""

from linkage.disclosure.models import Batch
from tests.pprl_site.access.visitors import (
    ANALYST,
    COORDINATOR,
    COORDINATORS,
    CUSTODIAN,
    CUSTODIANS,
    PARTNERS,
    REVIEWER,
)

REVIEWERS, RECIPIENTS, TAKING_PART = {REVIEWER}, {REVIEWER, ANALYST}, {*PARTNERS, REVIEWER}
PAGES = {
    "disclosure:batches": {"GET": TAKING_PART},
    "disclosure:card": {"GET POST": RECIPIENTS},
    "disclosure:pack": {"GET": RECIPIENTS},
    "disclosure:ask": {"POST": REVIEWERS},
    "disclosure:batch": {"GET": TAKING_PART, "POST": {REVIEWER, CUSTODIAN}},
    "disclosure:request": {"GET": CUSTODIANS},
    "disclosure:file": {"GET": REVIEWERS},
    "disclosure:decline": {"POST": CUSTODIANS},
    "disclosure:drop": {"POST": {REVIEWER, COORDINATOR}},
}
CALLS = {
    "api:card": {"POST": RECIPIENTS},
    "api:personal_pack": {"GET": RECIPIENTS},
    "api:budgets": {"GET": TAKING_PART},
    "api:requests": {"GET": CUSTODIANS},
    "api:batches": {"GET": TAKING_PART, "POST": REVIEWERS},
    "api:batch": {"DELETE": COORDINATORS},
    "api:request": {"GET": CUSTODIANS},
    "api:answer_request": {"POST": CUSTODIANS},
    "api:decline_request": {"POST": CUSTODIANS},
    "api:batch_file": {"GET": REVIEWERS},
    "api:batch_decisions": {"POST": REVIEWERS},
    "api:drop_batch": {"POST": REVIEWERS},
}
NOT_PAGES = {"disclosure:pack", "disclosure:request", "disclosure:file"}
OWN_JOURNEY = {"disclosure:batches", "disclosure:card", "disclosure:batch"}


def arguments(world, run):
    Batch.objects.create(project=world.project, number=1, reviewer=world.coordinator.user, card_json={}, pairs=1)
    return {}
