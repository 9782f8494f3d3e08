"""One shape for every refusal."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, JsonResponse
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from projects.errors import RefusedError

NOT_FOUND = "There is no such call, or no such thing in this token's project."


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="For programs. It does not change.")
    message = serializers.CharField(help_text="For people. It says what to do.")
    invalid = serializers.DictField(
        child=serializers.CharField(), help_text="With the code `invalid`: what is wrong with each member. Else empty."
    )


class ErrorSerializer(serializers.Serializer[Any]):
    error = ProblemSerializer()


def _body(code: str, message: str, invalid: dict[str, str] | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "invalid": invalid or {}}}


def plain_error(status: int, code: str, message: str) -> JsonResponse:
    """For a refusal that comes before any call is reached."""
    return JsonResponse(_body(code, message), status=status)


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case RefusedError():
            return Response(_body(error.code, str(error)), status=422)
        case exceptions.ValidationError():
            invalid = flatten(error.detail)
            message = " ".join(f"{name}: {problem}" for name, problem in invalid.items())
            return Response(_body("invalid", message, invalid), status=400)
        case Http404():
            error = exceptions.NotFound(NOT_FOUND)
        case PermissionDenied():
            error = exceptions.PermissionDenied(str(error))
    if response := views.exception_handler(error, context):
        response.data = _body(response.data["detail"].code, response.data["detail"])
    return response


def flatten(detail: Any, path: tuple[str, ...] = ()) -> dict[str, str]:
    """Nested problems under dotted names, such as `scopes.1`."""
    if not isinstance(detail, dict):
        return {".".join(path) or "body": " ".join(detail)}
    return {name: text for key, inner in detail.items() for name, text in flatten(inner, (*path, str(key))).items()}
