"""A quick refusal for a client that asks too often."""

from time import time

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from projects.api.errors import plain_error


class RateLimitMiddleware(MiddlewareMixin):
    """Each web process counts for itself, so that the site does not fall with Redis."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        minute, second = divmod(int(time()), 60)
        counts, key = caches["requests"], f"{get_adapter().get_client_ip(request)}/{minute}"
        counts.add(key, 0)
        if counts.incr(key) <= settings.REQUESTS_A_MINUTE:
            return None
        if "/api/v1/" in request.path:
            message = f"The limit is {settings.REQUESTS_A_MINUTE:,} requests a minute. Wait, then try again."
            response: HttpResponse = plain_error(429, "too_many_requests", message)
        else:
            response = render(request, "429.html", status=429)
        response["Retry-After"] = 60 - second
        return response
