"""What every call shares. One declaration both enforces a call's rules and describes them, so the two agree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast
from uuid import UUID

from django.http import Http404, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, inline_serializer
from rest_framework import exceptions, pagination, serializers, views
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from projects import access, actions
from projects.models import Custodian, Membership, Scope, Token

from .errors import ErrorSerializer

Shape = type[serializers.Serializer[Any]]
Handler = Callable[..., Any]


@dataclass(frozen=True)
class Raw:
    """A file as the plain body. A handler reads it from the request, or returns a response that holds it."""

    description: str
    media_type: str = "application/octet-stream"


@dataclass(frozen=True)
class Many:
    """A list, which is sent a page at a time."""

    shape: Shape


class Pages(pagination.PageNumberPagination):
    page_size, max_page_size, page_size_query_param = 50, 500, "page_size"
    invalid_page_message = "There is no such page. Pages count from 1, and `next` is null on the last."


class _AnyAccept(DefaultContentNegotiation):
    """Each call has one kind of answer, so a client that asks for a file's type must not be turned away."""

    def get_accept_list(self, request: Request) -> list[str]:
        return ["*/*"]


class Call(views.APIView):
    content_negotiation_class = _AnyAccept
    metadata_class = None
    for_every_role = False  # like the pages, calls are closed to reviewers and analysts unless opened by name

    @property
    def token(self) -> Token:
        return cast(Token, self.request.auth)

    def member(self, project_id: UUID) -> Membership:
        """A token reaches only its own project, even if its owner is in others."""
        member = self.token.membership
        if not (member and member.project_id == project_id):
            raise Http404
        if not self.for_every_role:
            access.check_partner(member)
        return member

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


def operation(
    name: str,
    scope: Scope | None,
    *,
    takes: Shape | Raw | None = None,
    query: Shape | None = None,
    gives: Shape | Many | Raw | None = None,
    status: int = 200,
) -> Callable[[Handler], Handler]:
    """Declare a call.

    The handler gets the token's membership in place of the project's id, and the checked members of `takes` and
    `query` as keyword arguments. What it returns is sent in the shape `gives`.
    """
    status = status if gives else 204

    def declare(handler: Handler) -> Handler:
        @wraps(handler)
        def respond(call: Call, request: Request, project_id: UUID | None = None, **values: Any) -> HttpResponseBase:
            members = [call.member(project_id)] if project_id else []
            if scope and scope not in call.token.scopes:
                raise exceptions.PermissionDenied(f"This call needs a token with the scope “{scope}”.", "missing_scope")
            paging = [parameter.name for parameter in _PAGING if isinstance(gives, Many)]
            asked = {name: value for name, value in request.query_params.items() if name not in paging}
            values |= _checked(query or serializers.Serializer, asked)
            if isinstance(takes, type):
                values |= _checked(takes, _json(request))
            return _answer(handler(call, *members, **values), gives, status, request)

        return extend_schema(
            operation_id=name,
            request={takes.media_type: OpenApiTypes.BINARY} if isinstance(takes, Raw) else takes,
            parameters=[*([query] if query else []), *(_PAGING if isinstance(gives, Many) else [])],
            responses={
                **_described(name, gives, status),
                "default": OpenApiResponse(ErrorSerializer, "A refusal."),
            },
            extensions={"x-scope": scope and scope.value},
        )(respond)

    return declare


def custodians_named(member: Membership, name: str, ids: list[UUID]) -> list[Custodian]:
    """The project's custodians with these ids, which the caller sent as `name`."""
    known = actions.current_custodians(member.project).in_bulk()
    if unknown := [each for each in ids if each not in known]:
        raise exceptions.ValidationError({name: [f"{unknown[0]} is not the id of a custodian of this project."]})
    return [known[each] for each in dict.fromkeys(ids)]


def _json(request: Request) -> dict[str, Any]:
    if not isinstance(data := request.data, dict):
        raise exceptions.ValidationError("Send a JSON object.")
    return {**data}  # an empty body may come as a form's data, in which a missing boolean would mean false


def _checked(shape: Shape, data: dict[str, Any]) -> dict[str, Any]:
    """A misspelt member is refused, since ignoring it would drop what the caller meant to set."""
    serializer = shape(data=data)
    known = {name for name, field in serializer.fields.items() if not field.read_only}
    if unknown := sorted(data.keys() - known):
        raise exceptions.ValidationError({name: ["This call takes no such member."] for name in unknown})
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _answer(value: Any, gives: Shape | Many | Raw | None, status: int, request: Request) -> HttpResponseBase:
    if isinstance(gives, Raw):
        return cast(HttpResponseBase, value)
    if isinstance(gives, Many):
        pages = Pages()
        return pages.get_paginated_response(gives.shape(pages.paginate_queryset(value, request), many=True).data)
    return Response(gives and gives(value).data, status)


_PAGING = [
    OpenApiParameter("page", int, description="From 1."),
    OpenApiParameter("page_size", int, description=f"{Pages.page_size} unless given; at most {Pages.max_page_size}."),
]


def _described(name: str, gives: Shape | Many | Raw | None, status: int) -> dict[Any, Any]:
    if isinstance(gives, Raw):
        return {(status, gives.media_type): OpenApiResponse(OpenApiTypes.BINARY, gives.description)}
    if isinstance(gives, Many):
        members: dict[str, Any] = {
            "count": serializers.IntegerField(help_text="In all pages."),
            "next": serializers.URLField(allow_null=True),
            "previous": serializers.URLField(allow_null=True),
            "results": gives.shape(many=True),
        }
        return {status: inline_serializer(f"{gives.shape.__name__.removesuffix('Serializer')}Page", members)}
    return {status: gives}
