"""Which custodians a project has."""

from django.db.models import QuerySet
from django.dispatch import Signal

from projects.models import Custodian, Project

MAX_CUSTODIANS = 30

# Sent inside the transaction, with `by` and `reason`. Key agreement lives in a layer above, and starts again on it.
custodians_changed = Signal()
# Likewise with `by` and `custodian`, while it is still in the project.
custodian_leaving = Signal()


def current_custodians(project: Project) -> QuerySet[Custodian]:
    return project.custodians.filter(left_at=None)
