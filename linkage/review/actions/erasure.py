"""Pairs go with their records."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from linkage.review import neighbours
from linkage.review.models import Pair
from projects.actions import current_custodians
from projects.models import Membership, Project

from . import tally


@transaction.atomic
def drop(project: Project, pairs: QuerySet[Pair]) -> None:
    """With their answers. What their decisions implied is open again."""
    project.lock()
    tally.enter_all(project)
    decided = list(pairs.filter(state=Pair.State.DECIDED))
    pairs.delete()
    for pair in decided:
        neighbours.settle(pair.records)


def follow_custodians(*, by: Membership, **signal: Any) -> None:
    staying = current_custodians(by.project)
    drop(by.project, by.project.pairs.exclude(first_custodian__in=staying, second_custodian__in=staying))
