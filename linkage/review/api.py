"""Calls about clerical review."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from projects.access import check_coordinator
from projects.api.calls import Call, Many, operation
from projects.models import Membership, Scope

from . import actions, evidence, progress, work
from .actions.answers import CHOICES
from .display import Names
from .models import Answer, Pair, Sample, Verdict
from .sampling import MOST_DRAWS


class EvidenceSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="pk")
    levels = serializers.SerializerMethodField(help_text="By field: same, similar, different or missing.")
    tags = serializers.IntegerField(
        source="evidence.tags", allow_null=True, help_text="How many rare combinations the records share."
    )
    score = serializers.FloatField(
        source="evidence.score", allow_null=True, help_text="Under a classic encoding: likeness, from 0 to 1."
    )
    decision = serializers.BooleanField(allow_null=True, help_text="Once decided: whether they are one person.")

    @extend_schema_field(serializers.DictField(child=serializers.ChoiceField([*map(str, evidence.Level)])))
    def get_levels(self, pair: Pair) -> dict[str, str]:
        return evidence.by_column(pair.evidence)


class ColumnSerializer(serializers.Serializer[Any]):
    records = serializers.ListField(
        child=serializers.CharField(),
        help_text="Their custodians, with a number where this answer has several records of one.",
    )
    evidence = EvidenceSerializer(source="pair")


class DeskSerializer(serializers.Serializer[Any]):
    pair = ColumnSerializer(allow_null=True, help_text="The one that you hold. Null if none is free for you.")
    rivals = ColumnSerializer(many=True, help_text="Other pairs that have one of its records.")


class PairIdSerializer(serializers.Serializer[Any]):
    pair = serializers.UUIDField()


class NewAnswerSerializer(PairIdSerializer):
    verdict = serializers.ChoiceField([choice.value for choice in CHOICES])
    note = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=Answer.LONGEST_NOTE,
        help_text=f"In a project that has ever allowed disclosure, one of: {'; '.join(actions.REASONS)}.",
    )


class AnswerSerializer(serializers.Serializer[Any]):
    pair = serializers.UUIDField(source="pair_id")
    by = serializers.EmailField(source="user.email")
    verdict = serializers.ChoiceField(Verdict.values)
    note = serializers.CharField()
    at = serializers.DateTimeField()
    disclosed = serializers.BooleanField(help_text="Whether values had been asked for.")
    final = serializers.BooleanField(help_text="Whether it is a coordinator's ruling.")


class UnsettledSerializer(EvidenceSerializer):
    reason = serializers.SerializerMethodField()
    answers = AnswerSerializer(many=True)

    @extend_schema_field(serializers.ChoiceField([Pair.State.DISPUTED.value, *Pair.Concern.values]))
    def get_reason(self, pair: Pair) -> str:
        return pair.concern or pair.state


class RulingSerializer(PairIdSerializer):
    same = serializers.BooleanField(allow_null=True, help_text="Null sends the pair back to the reviewers.")


class AgreementSerializer(serializers.Serializer[Any]):
    pairs = serializers.IntegerField(help_text="Those that two reviewers have answered.")
    share = serializers.FloatField(help_text="Of them, those on which the two agreed.")
    kappa = serializers.FloatField(allow_null=True)


class SampleSizeSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(min_value=1, max_value=MOST_DRAWS)


class SampleSerializer(serializers.Serializer[Any]):
    run = serializers.UUIDField(source="run_id")
    drawn = serializers.IntegerField()
    reviewed = serializers.IntegerField()


class ReviewSerializer(serializers.Serializer[Any]):
    waiting = serializers.IntegerField(source="counts.open")
    referred = serializers.IntegerField(source="counts.referred", help_text="Pairs that wait for disclosed values.")
    decided = serializers.IntegerField(source="counts.decided")
    implied = serializers.IntegerField(source="counts.implied", help_text="Pairs that other decisions have settled.")
    to_settle = serializers.IntegerField(help_text="Pairs for a coordinator to rule on.")
    left_out = serializers.IntegerField(source="queue.left_out", help_text="Pairs that did not fit in the queue.")
    errors_waiting = serializers.FloatField(help_text="The errors that the waiting pairs are expected to remove.")
    unapplied = serializers.IntegerField(help_text="Changes to decisions since the last run. A new run applies them.")
    agreement = AgreementSerializer(allow_null=True)
    samples = SampleSerializer(many=True, help_text="Each run's quality report has the measured error rates.")


class ChosenThresholdSerializer(serializers.Serializer[Any]):
    probability = serializers.FloatField(help_text="Above it, a pair that nobody has decided is linked.")


def _desk(me: Membership, pair: Pair | None) -> dict[str, Any]:
    columns = Names(me.project).with_rivals(pair).columns if pair else [None]
    return {"pair": columns[0], "rivals": columns[1:]}


class Lease(Call):
    for_every_role = True

    @operation("take_pair", Scope.REVIEW, gives=DeskSerializer)
    def post(self, me: Membership) -> dict[str, Any]:
        """The pair that you hold, or else the most useful one that is free. It is yours for ten minutes."""
        return _desk(me, actions.take_pair(by=me))

    @operation("release_pair", Scope.REVIEW)
    def delete(self, me: Membership) -> None:
        """Hands your pair back, unanswered."""
        actions.release_pair(by=me)


class Answers(Call):
    for_every_role = True

    @operation("list_answers", Scope.READ, gives=Many(AnswerSerializer))
    def get(self, me: Membership) -> QuerySet[Answer]:
        """For coordinators. Newest first."""
        return progress.answers(me)

    @operation("answer_pair", Scope.REVIEW, takes=NewAnswerSerializer, gives=DeskSerializer)
    def post(self, me: Membership, pair: UUID, verdict: str, note: str = "") -> dict[str, Any]:
        """Answers the pair that you hold, and gives you the next."""
        return _desk(me, actions.answer_pair(pair, verdict, note, by=me))


class Undo(Call):
    for_every_role = True

    @operation("undo_answer", Scope.REVIEW, takes=PairIdSerializer, gives=DeskSerializer)
    def post(self, me: Membership, pair: UUID) -> dict[str, Any]:
        """Takes back your last answer, which must be on this pair."""
        return _desk(me, actions.undo_answer(pair, by=me))


class Skips(Call):
    for_every_role = True

    @operation("restore_skipped", Scope.REVIEW)
    def delete(self, me: Membership) -> None:
        """Puts the pairs that you skipped back in your queue."""
        actions.restore_skipped(by=me)


class Review(Call):
    @operation("get_review", Scope.READ, gives=ReviewSerializer)
    def get(self, me: Membership) -> progress.Progress:
        """For coordinators: how the review stands."""
        check_coordinator(me)
        return progress.Progress(me.project)


class Rulings(Call):
    @operation("list_unsettled", Scope.READ, gives=Many(UnsettledSerializer))
    def get(self, me: Membership) -> QuerySet[Pair]:
        """For coordinators: disagreements, contradictions, and decisions against which the evidence has turned."""
        return progress.to_settle(me)

    @operation("rule_on_pair", Scope.RUNS, takes=RulingSerializer)
    def post(self, me: Membership, pair: UUID, same: bool | None) -> None:
        """The last word on a disputed or decided pair."""
        actions.rule_on_pair(pair, same, by=me)


class AuditSample(Call):
    @operation("open_sample", Scope.RUNS, takes=SampleSizeSerializer, gives=SampleSerializer)
    def put(self, me: Membership, size: int) -> Sample:
        """Mixes an audit sample of the latest run into the queue, or makes it larger."""
        return progress.Progress(me.project).samples.get(pk=actions.open_sample(size, by=me).pk)


class Threshold(Call):
    @operation("get_threshold", Scope.READ, gives=ChosenThresholdSerializer)
    def get(self, me: Membership) -> dict[str, float]:
        """The one that the next run will use."""
        return {"probability": work.doubtful(me.project)}

    @operation("choose_threshold", Scope.RUNS, takes=ChosenThresholdSerializer)
    def put(self, me: Membership, probability: float) -> None:
        """Only if the set-up leaves it to the coordinator. It takes no new sign-off."""
        actions.choose_threshold(probability, by=me)


urlpatterns = [
    path("review", Review.as_view(), name="review"),
    path("review/lease", Lease.as_view(), name="review_lease"),
    path("review/answers", Answers.as_view(), name="review_answers"),
    path("review/undo", Undo.as_view(), name="review_undo"),
    path("review/skips", Skips.as_view(), name="review_skips"),
    path("review/rulings", Rulings.as_view(), name="review_rulings"),
    path("review/sample", AuditSample.as_view(), name="review_sample"),
    path("review/threshold", Threshold.as_view(), name="review_threshold"),
]
