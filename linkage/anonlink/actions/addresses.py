"""An account's own server address."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from projects import access, audit
from projects.actions.tokens import MAX_TOKEN_DAYS
from projects.models import User

from ..models import Address


def shared_address() -> str:
    """For everything but creating and listing projects. It holds no secret, so parties are given this one."""
    return f"{settings.SITE_URL}/anonlink"


@transaction.atomic
def make_address(*, by: User) -> str:
    """It takes the place of the account's last, and cannot be shown again."""
    access.check_may_create_projects(by)
    audit.record("anonlink_address.created", by)  # first, since its lock orders two requests
    Address.objects.filter(user=by).delete()
    return f"{shared_address()}/{Address.objects.issue(timedelta(days=MAX_TOKEN_DAYS), user=by)[1]}"


@transaction.atomic
def revoke_address(*, by: User) -> None:
    access.check_may_create_projects(by)
    if Address.objects.filter(user=by).delete()[0]:
        audit.record("anonlink_address.revoked", by)
