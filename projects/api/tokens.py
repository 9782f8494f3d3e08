"""Calls about the caller, and the caller's tokens."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from projects.actions import tokens
from projects.models import Membership, Project, Role, Scope, Token

from .calls import Call, Many, operation
from .people import CustodianSerializer


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["id", "name", "requires_two_factor", "created_at"]
        read_only_fields = fields


class TokenSerializer(serializers.ModelSerializer[Token]):
    scopes = serializers.ListField(child=serializers.ChoiceField(Scope.values), read_only=True)

    class Meta:
        model = Token
        fields = ["id", "name", "scopes", "created_at", "expires_at", "last_used_on"]
        read_only_fields = fields


class CallerSerializer(serializers.Serializer[Any]):
    email = serializers.EmailField(source="user.email")
    project = ProjectSerializer(source="membership.project", allow_null=True, help_text="Null for an account token.")
    role = serializers.ChoiceField(Role.values, source="membership.role", allow_null=True)
    custodian = CustodianSerializer(source="membership.custodian", allow_null=True)
    token = TokenSerializer(source="*")


class NewTokenSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    days = serializers.IntegerField(min_value=1, max_value=tokens.MAX_TOKEN_DAYS)
    scopes = serializers.ListField(child=serializers.ChoiceField(Scope.values), allow_empty=False)


class SecretSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(help_text="It cannot be had again.")


class Me(Call):
    @operation("get_caller", None, gives=CallerSerializer)
    def get(self) -> Token:
        """Whom the token acts as, where, and with which scopes."""
        return self.token


class Tokens(Call):
    for_every_role = True

    @operation("list_tokens", Scope.TOKENS, gives=Many(TokenSerializer))
    def get(self, me: Membership) -> QuerySet[Token]:
        """Your own, in this project."""
        return tokens.tokens_of(me)

    @operation("create_token", Scope.TOKENS, takes=NewTokenSerializer, gives=SecretSerializer, status=201)
    def post(self, me: Membership, **token: Any) -> dict[str, str]:
        """The new token has no scope that the calling one lacks, and ends at the latest when that does."""
        return {"token": tokens.create_token(**token, by=me, parent=self.token)}


class OneToken(Call):
    for_every_role = True

    @operation("revoke_token", Scope.TOKENS)
    def delete(self, me: Membership, token_id: UUID) -> None:
        """Also revokes the tokens that were made with it."""
        tokens.revoke_token(get_object_or_404(tokens.tokens_of(me), pk=token_id), by=me)
