"""What every template may use."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from projects.models import Turn


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "offers_anonlink": settings.ANONLINK,
        "sends_email": settings.SENDS_EMAIL,
        "single_sign_on": settings.OIDC_ISSUER and settings.OIDC_NAME,
        "count_turns": lambda: Turn.objects.filter(membership__user=request.user.pk).count(),
    }
