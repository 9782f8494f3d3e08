"""A project's page: what is done, what is next, and who is being waited for, as one member sees it."""

from projects.models import Membership

from . import coordinator, custodian, disclosure, intersection, release, reviewer
from .standing import Standing, Status, Task

__all__ = ["Standing", "Status", "Task", "tasks_for"]


def tasks_for(me: Membership, standing: Standing | None = None) -> list[Task]:
    standing = standing or Standing(me.project)
    if me.custodian:
        return (
            custodian.tasks(standing, me, me.custodian)
            + disclosure.for_custodian(standing, me)
            + release.for_custodian(standing, me)
            + intersection.tasks(standing, me)
        )
    if me.reviews:
        return reviewer.tasks(standing, me) + disclosure.for_reviewer(standing, me)
    if me.analyses:
        return release.for_analyst(standing, me)
    return coordinator.tasks(standing, me) + release.for_coordinator(standing) + intersection.tasks(standing, me)
