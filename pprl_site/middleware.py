"""A quick refusal of oversized requests, before anything reads them, and the one way for a form to reach the disk."""

from typing import cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from encoding.encoder.intersection.messages import MAX_MESSAGE_BYTES
from encoding.encoder.reading import clks
from encoding.models import Transfer
from encoding.upload_handler import NamelessFileHandler
from linkage.anonlink.api import problem
from projects import access
from projects.api.errors import plain_error
from projects.models import User

MAX_REQUEST_BYTES = 2 * 10**6


class SizeLimitMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        match = request.resolver_match
        assert match
        limits = {"upload": settings.MAX_UPLOAD_BYTES, "upload_part": Transfer.part_bytes}
        limits |= dict.fromkeys(("clks", "binary_clks", "party"), clks.MOST_BYTES)
        limits |= dict.fromkeys(("exchange", "exchange_message"), MAX_MESSAGE_BYTES)
        limit = limits.get(match.url_name or "", MAX_REQUEST_BYTES)
        if request.method == "POST" and match.view_name in ("encoding:upload", "intersection:exchange"):
            # The CSRF check reads a form's files before the view can ask who sent them.
            access.own_custodian(access.get_membership(cast(User, request.user), match.kwargs["project_id"]))
            request.upload_handlers = [NamelessFileHandler(request)]
        if int(request.headers.get("Content-Length") or 0) <= limit:
            return None
        message = f"This is larger than the limit of {limit / 10**6:,g} MB. Check that you chose the right file."
        if match.namespace == "api":
            return plain_error(413, "too_large", message)
        if match.namespace == "anonlink_api":
            return problem(413, message)
        return render(request, "413.html", {"message": message}, status=413)
