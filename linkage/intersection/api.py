"""Calls about set intersection."""

from io import BytesIO
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from django.urls import path
from rest_framework import serializers

from encoding.encoder.keyed.recipes import Recipe
from projects.access import check_coordinator, own_custodian
from projects.api.calls import Call, Many, Raw, custodians_named, operation
from projects.api.people import CustodianSerializer
from projects.models import Membership, Scope

from . import access, actions
from .models import LEVELS, Exchange

TERMS = Raw("The terms file, for the encoder.", "application/json")
MESSAGE = Raw("A sealed message, from one custodian's encoder to the other's.")


class MatchKeySerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField(source="label")


class ExchangeSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    first = CustodianSerializer(help_text="It proposed the exchange.")
    second = CustodianSerializer()
    level = serializers.ChoiceField(LEVELS)
    both_learn = serializers.BooleanField(help_text="If not, only the first custodian learns the result.")
    keys = serializers.ListField(child=serializers.CharField())
    messages = serializers.IntegerField(source="terms.messages", help_text="How many it takes: 2, or 3 if both learn.")
    sent = serializers.IntegerField()
    turn = CustodianSerializer(allow_null=True)
    state = serializers.ChoiceField(Exchange.State.choices)
    outcome = serializers.CharField(help_text="How it ended, if it has.")
    created_at = serializers.DateTimeField()
    lapses_at = serializers.DateTimeField()


class ProposalSerializer(serializers.Serializer[Any]):
    other = serializers.UUIDField(help_text="The other custodian's id.")
    level = serializers.ChoiceField(LEVELS)
    both_learn = serializers.BooleanField(help_text="If not, only your custodian learns the result.")
    key = serializers.CharField(
        default="", help_text="A match key's name, or “all”. Unless given: the first for a count, and all for ids."
    )


class MatchKeys(Call):
    @operation("list_match_keys", Scope.READ, gives=Many(MatchKeySerializer))
    def get(self, me: Membership) -> tuple[Recipe, ...]:
        """Those that the schema's fields allow."""
        return actions.match_keys(me.project)


class Exchanges(Call):
    @operation("list_exchanges", Scope.READ, gives=Many(ExchangeSerializer))
    def get(self, me: Membership) -> QuerySet[Exchange]:
        """Newest first: a custodian's own, or all for a coordinator."""
        return access.visible_exchanges(me)

    @operation("propose_exchange", Scope.UPLOAD, takes=ProposalSerializer, gives=ExchangeSerializer, status=201)
    def post(self, me: Membership, other: UUID, **terms: Any) -> Exchange:
        """It binds nobody: each custodian agrees in its own encoder. Yours takes the first turn."""
        return actions.propose_exchange(custodians_named(me, "other", [other])[0], **terms, by=me)


class OneExchange(Call):
    @operation("close_exchange", Scope.RUNS)
    def delete(self, me: Membership, number: int) -> None:
        """For a coordinator. It deletes the message that the site holds."""
        check_coordinator(me)
        actions.close_exchange(number, by=me)


class TermsFile(Call):
    @operation("download_exchange_terms", Scope.UPLOAD, gives=TERMS)
    def get(self, me: Membership, number: int) -> HttpResponse:
        """Nothing in it is secret."""
        own_custodian(me)
        return HttpResponse(access.get_exchange(me, number).terms.to_bytes(), TERMS.media_type)


class OwnTurn(Call):
    @operation("check_turn", Scope.UPLOAD, gives=ExchangeSerializer)
    def get(self, me: Membership, number: int) -> Exchange:
        """The exchange, if it is your custodian's turn. If not, the refusal says why."""
        return access.own_turn(me, number)


class OneMessage(Call):
    @operation("download_message", Scope.UPLOAD, gives=MESSAGE)
    def get(self, me: Membership, number: int) -> FileResponse:
        """The other custodian's latest, on your turn."""
        return FileResponse(actions.download_message(number, by=me)[1])

    @operation("send_message", Scope.UPLOAD, takes=MESSAGE, gives=ExchangeSerializer)
    def post(self, me: Membership, number: int) -> Exchange:
        """At most 400 MB. The site checks its signature, cannot open it, and deletes the one before it."""
        return actions.send_message(number, self.request.stream or BytesIO(), by=me)


class Finish(Call):
    @operation("finish_exchange", Scope.UPLOAD, gives=ExchangeSerializer)
    def post(self, me: Membership, number: int) -> Exchange:
        """Says that you have read the last message, and deletes it."""
        return actions.finish_exchange(number, by=me)


class Decline(Call):
    @operation("decline_exchange", Scope.UPLOAD, gives=ExchangeSerializer)
    def post(self, me: Membership, number: int) -> Exchange:
        """Either custodian may close its exchange at any point. It deletes the message that the site holds."""
        own_custodian(me)
        return actions.close_exchange(number, by=me)


urlpatterns = [
    path("match-keys", MatchKeys.as_view(), name="match_keys"),
    path("exchanges", Exchanges.as_view(), name="exchanges"),
    path("exchanges/<int:number>", OneExchange.as_view(), name="exchange"),
    path("exchanges/<int:number>/terms", TermsFile.as_view(), name="exchange_terms"),
    path("exchanges/<int:number>/turn", OwnTurn.as_view(), name="exchange_turn"),
    path("exchanges/<int:number>/message", OneMessage.as_view(), name="exchange_message"),
    path("exchanges/<int:number>/finish", Finish.as_view(), name="finish_exchange"),
    path("exchanges/<int:number>/decline", Decline.as_view(), name="decline_exchange"),
]
