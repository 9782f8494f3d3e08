"""What the pages of every app share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate
from uuid import UUID

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from . import access
from .errors import RefusedError
from .models import Membership, User


class SignedInRequest(HttpRequest):
    user: User
    me: Membership  # on a project's pages, for the templates


View = Callable[..., HttpResponseBase]
ProjectView = Callable[Concatenate[SignedInRequest, Membership, ...], HttpResponseBase]


def member_page(view: ProjectView) -> View:
    """A page for every role. The view gets the visitor's membership in place of the project's id."""

    @never_cache
    @wraps(view)
    def page(request: SignedInRequest, project_id: UUID, **kwargs: Any) -> HttpResponseBase:
        me = access.get_membership(request.user, project_id)
        if access.lacks_two_factor(me):
            return render(request, "projects/two_factor_needed.html", {"project": me.project}, status=403)
        request.me = me
        return view(request, me, **kwargs)

    return page


def project_page(view: ProjectView) -> View:
    """The same, closed to reviewers and analysts, who see only what is opened to them by name."""

    @wraps(view)
    def page(request: SignedInRequest, me: Membership, /, **kwargs: Any) -> HttpResponseBase:
        access.check_partner(me)
        return view(request, me, **kwargs)

    return member_page(page)


def check_seen(request: HttpRequest, seen: str, news: str) -> None:
    """Refuse a form from a tab that has gone stale. `seen` names the state that the page shows, and goes in its form.

    The refusal's page is up to date, so sending the form from there works.
    """
    if request.POST.get("seen", seen) != seen:
        raise RefusedError(f"Nothing was changed, because {news}", "changed_meanwhile")


@contextmanager
def refusal_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a refusal as the form's error, so that what was typed stays."""
    try:
        yield
    except RefusedError as refusal:
        form.add_error(field, str(refusal))


@contextmanager
def outcome_message(request: HttpRequest, success: str) -> Iterator[None]:
    """Say on the next page how a button's action ended."""
    try:
        yield
    except RefusedError as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, success)
