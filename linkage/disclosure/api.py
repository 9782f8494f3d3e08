"""Calls about disclosure."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from rest_framework import serializers

from encoding.encoder.disclosure.request import MAX_PAIRS
from projects.api.calls import Call, Many, Raw, operation
from projects.api.people import CustodianSerializer
from projects.models import Membership, Scope

from . import access, actions
from .models import Batch, Request

PACK = Raw("The personal pack, for the encoder.", "application/json")
REQUEST = Raw("The request, for the encoder.", "application/json")
FILE = Raw("The sealed batch, for the offline page.")


class BudgetSerializer(serializers.Serializer[Any]):
    custodian = CustodianSerializer()
    total = serializers.IntegerField(help_text="In field values, for the project's life.")
    sent = serializers.IntegerField()
    asked = serializers.IntegerField(help_text="And not yet answered.")
    left = serializers.IntegerField()


class DisclosureRequestSerializer(serializers.Serializer[Any]):
    batch = serializers.IntegerField(source="batch.number")
    custodian = CustodianSerializer()
    state = serializers.ChoiceField(Request.State.choices)
    field_names = serializers.ListField(source="fields", child=serializers.CharField())
    cost = serializers.IntegerField(help_text="The values asked for.")


class BatchSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    reviewer = serializers.CharField()
    pairs = serializers.IntegerField()
    state = serializers.ChoiceField(Batch.State.choices)
    outcome = serializers.CharField(help_text="How it ended, if it has.")
    requests = DisclosureRequestSerializer(many=True)
    created_at = serializers.DateTimeField()
    lapses_at = serializers.DateTimeField()


class AskSerializer(serializers.Serializer[Any]):
    most = serializers.IntegerField(min_value=1, max_value=MAX_PAIRS, default=MAX_PAIRS, help_text="Pairs.")


class AskedSerializer(serializers.Serializer[Any]):
    batch = BatchSerializer(allow_null=True, help_text="Null if every pair went back to the queue.")


class _ForAll(Call):
    for_every_role = True


class PersonalPack(_ForAll):
    @operation("download_personal_pack", Scope.CARD, gives=PACK)
    def get(self, me: Membership) -> HttpResponse:
        """What a reviewer's or an analyst's key file is made from."""
        return HttpResponse(actions.personal_pack(by=me).to_bytes(), PACK.media_type)


class OwnCard(_ForAll):
    @operation("send_card", Scope.CARD, takes=Raw("A reviewer's or an analyst's card, from the encoder."))
    def post(self, me: Membership) -> None:
        """Sending it twice does no harm. A new card replaces the old one, unless a batch is open."""
        actions.send_card(self.request.body, by=me)


class Budgets(_ForAll):
    @operation("list_budgets", Scope.READ, gives=Many(BudgetSerializer))
    def get(self, me: Membership) -> list[actions.Budget]:
        """How many values each custodian has disclosed, by the site's count. A custodian sees its own."""
        access.check_takes_part(me)
        return actions.visible_budgets(me)


class Batches(_ForAll):
    @operation("list_batches", Scope.READ, gives=Many(BatchSerializer))
    def get(self, me: Membership) -> QuerySet[Batch]:
        """Newest first: a reviewer's own, those that ask something of a custodian, or all for a coordinator."""
        return access.visible_batches(me)

    @operation("ask_for_values", Scope.REVIEW, takes=AskSerializer, gives=AskedSerializer)
    def post(self, me: Membership, most: int) -> dict[str, Batch | None]:
        """Makes a batch of the pairs that you marked. Those that disclosure cannot help go back to the queue."""
        return {"batch": actions.ask(most, by=me)}


class BatchFile(_ForAll):
    @operation("download_batch", Scope.REVIEW, gives=FILE)
    def get(self, me: Membership, number: int) -> HttpResponse:
        """The custodians' sealed answers, once each has answered or declined."""
        return HttpResponse(actions.download_batch(number, by=me), FILE.media_type)


class BatchDecisions(_ForAll):
    @operation("send_decisions", Scope.REVIEW, takes=Raw("The offline page's decisions file."), gives=BatchSerializer)
    def post(self, me: Membership, number: int) -> Batch:
        """Records the decisions, closes the batch and deletes its sealed values."""
        return actions.send_decisions(number, self.request.body, by=me)


class Drop(_ForAll):
    @operation("give_up_batch", Scope.REVIEW, gives=BatchSerializer)
    def post(self, me: Membership, number: int) -> Batch:
        """Closes the batch and deletes its sealed values. Its pairs go back to the queue."""
        return actions.drop_batch(number, by=me)


class OneBatch(Call):
    @operation("close_batch", Scope.RUNS)
    def delete(self, me: Membership, number: int) -> None:
        """The same, for a coordinator."""
        actions.drop_batch(number, by=me)


class Requests(Call):
    @operation("list_requests", Scope.DISCLOSE, gives=Many(DisclosureRequestSerializer))
    def get(self, me: Membership) -> QuerySet[Request]:
        """Your custodian's open requests, oldest first."""
        return actions.open_requests(me)


class RequestFile(Call):
    @operation("download_request", Scope.DISCLOSE, gives=REQUEST)
    def get(self, me: Membership, number: int) -> HttpResponse:
        """The pseudonyms and fields asked of your custodian, with the reviewer's card."""
        return HttpResponse(actions.download_request(number, by=me).to_bytes(), REQUEST.media_type)


class Answer(Call):
    @operation("answer_request", Scope.DISCLOSE, takes=Raw("The encoder's sealed answer."), gives=BatchSerializer)
    def post(self, me: Membership, number: int) -> Batch:
        """The site checks its signature and size, and cannot open it."""
        return actions.answer_request(number, self.request.body, by=me)


class Decline(Call):
    @operation("decline_request", Scope.DISCLOSE, gives=BatchSerializer)
    def post(self, me: Membership, number: int) -> Batch:
        """Sends nothing. The pairs with your custodian's records go back to the queue."""
        return actions.decline_request(number, by=me)


urlpatterns = [
    path("card", OwnCard.as_view(), name="card"),
    path("card/pack", PersonalPack.as_view(), name="personal_pack"),
    path("budgets", Budgets.as_view(), name="budgets"),
    path("requests", Requests.as_view(), name="requests"),
    path("batches", Batches.as_view(), name="batches"),
    path("batches/<int:number>", OneBatch.as_view(), name="batch"),
    path("batches/<int:number>/request", RequestFile.as_view(), name="request"),
    path("batches/<int:number>/answer", Answer.as_view(), name="answer_request"),
    path("batches/<int:number>/decline", Decline.as_view(), name="decline_request"),
    path("batches/<int:number>/file", BatchFile.as_view(), name="batch_file"),
    path("batches/<int:number>/decisions", BatchDecisions.as_view(), name="batch_decisions"),
    path("batches/<int:number>/drop", Drop.as_view(), name="drop_batch"),
]
