"""The API's calls for runs and results."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from encoding.actions import epochs
from projects.api.calls import Call, Many, Raw, operation
from projects.api.people import CustodianSerializer
from projects.models import Membership, Scope

from . import comparison, display
from .actions import runs
from .models import Run

RESULTS = Raw("The custodian's results file.")


class RunSerializer(serializers.ModelSerializer[Run]):
    class Meta:
        model = Run
        fields = ["id", "number", "state", "started_by", "retry_of", "previous", "full", "incremental"]
        fields += ["created_at", "ended_at", "failure"]
        read_only_fields = fields


class NewRunSerializer(serializers.Serializer[Any]):
    full = serializers.BooleanField(default=False, help_text="Compare every record afresh. Person ids still last.")


class StageSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    state = serializers.ChoiceField(display.StageState.values)
    parts_done = serializers.IntegerField()
    parts = serializers.IntegerField(help_text="0 until the work has been planned.")
    seconds = serializers.FloatField(allow_null=True)


class RunProgressSerializer(RunSerializer):
    stages = serializers.SerializerMethodField()

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "stages"]

    @extend_schema_field(StageSerializer(many=True))
    def get_stages(self, run: Run) -> Any:
        return StageSerializer(display.progress(run), many=True).data


class FileSerializer(serializers.Serializer[Any]):
    custodian = CustodianSerializer(source="upload.custodian")
    upload = serializers.IntegerField(source="upload.number")
    records = serializers.IntegerField(source="upload.records")
    linked_records = serializers.IntegerField()


class EstimateSerializer(serializers.Serializer[Any]):
    precision = serializers.FloatField(help_text="The share of links that are right.")
    recall = serializers.FloatField(help_text="The share of true links that were found.")


class ThresholdSerializer(serializers.Serializer[Any]):
    probability = serializers.FloatField()
    links = serializers.IntegerField()
    expected_false = serializers.FloatField()


class FieldAgreementSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    agreement = serializers.FloatField(allow_null=True, help_text="The share of linked pairs that agree.")


class UpdateSerializer(serializers.Serializer[Any]):
    fresh_rows = serializers.IntegerField(help_text="People of a file who were sent since the run before.")
    gone_rows = serializers.IntegerField(help_text="Those who were withdrawn or replaced.")
    affected_rows = serializers.IntegerField(help_text="Those who were grouped afresh.")
    merged = serializers.IntegerField(help_text="People who joined another person, and took its id.")
    split = serializers.IntegerField(help_text="Groups of records that left their person, for a new id.")
    moved = serializers.IntegerField(help_text="Groups of records that left their person for another.")


class SummarySerializer(serializers.Serializer[Any]):
    files = FileSerializer(many=True)
    persons = serializers.IntegerField()
    candidates = serializers.IntegerField(help_text="Pairs that were compared.")
    links = serializers.IntegerField()
    matches = serializers.IntegerField()
    possible = serializers.IntegerField()
    non_matches = serializers.IntegerField()
    estimated = EstimateSerializer()
    thresholds = ThresholdSerializer(many=True)
    histogram = serializers.ListField(child=serializers.IntegerField(), help_text="Pairs in equal bins of probability.")
    agreement = FieldAgreementSerializer(source="fields", many=True)
    since_previous = UpdateSerializer(source="update")
    notes = serializers.ListField(child=serializers.CharField())


class FigureSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="label")
    unit = serializers.ChoiceField([unit.value for unit in comparison.Unit])
    first = serializers.FloatField(allow_null=True)
    second = serializers.FloatField(allow_null=True)
    change = serializers.FloatField(allow_null=True)


class SectionSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    figures = FigureSerializer(source="rows", many=True)


class ComparisonSerializer(serializers.Serializer[Any]):
    sections = SectionSerializer(many=True)


def _run(me: Membership, run_id: UUID) -> Run:
    return get_object_or_404(me.project.runs, pk=run_id)


class Runs(Call):
    @operation("list_runs", Scope.READ, gives=Many(RunSerializer))
    def get(self, me: Membership) -> QuerySet[Run]:
        """Newest first."""
        return me.project.runs.all()

    @operation("start_run", Scope.RUNS, query=NewRunSerializer, gives=RunProgressSerializer, status=201)
    def post(self, me: Membership, full: bool) -> Run:
        """Links the current uploads. It needs every custodian's sign-off and upload, and no other run under way."""
        return runs.start_run(by=me, full=full)


class Deduplication(Call):
    @operation("choose_deduplication", Scope.MANAGE)
    def post(self, me: Membership) -> None:
        """Lets a project of one custodian go on, to find the repeats in its file."""
        epochs.deduplicate(by=me)


class OneRun(Call):
    @operation("get_run", Scope.READ, gives=RunProgressSerializer)
    def get(self, me: Membership, run_id: UUID) -> Run:
        """The run has ended when `ended_at` is set."""
        return _run(me, run_id)


class Cancellation(Call):
    @operation("cancel_run", Scope.RUNS, gives=RunProgressSerializer)
    def post(self, me: Membership, run_id: UUID) -> Run:
        """A cancelled run gives no results."""
        runs.cancel_run(_run(me, run_id), by=me)
        return _run(me, run_id)


class Retry(Call):
    @operation("retry_run", Scope.RUNS, gives=RunProgressSerializer, status=201)
    def post(self, me: Membership, run_id: UUID) -> Run:
        """Starts a new run of a failed or cancelled run's uploads, unless one of them has been replaced."""
        return runs.retry_run(_run(me, run_id), by=me)


class Summary(Call):
    @operation("get_summary", Scope.READ, gives=SummarySerializer)
    def get(self, me: Membership, run_id: UUID) -> dict[str, Any]:
        """For those to whom the set-up gives it."""
        summary = runs.read_summary(run := _run(me, run_id), by=me)
        files = zip(run.inputs(), summary["linked_records"], strict=True)
        return {**summary, "files": [{"upload": upload, "linked_records": linked} for upload, linked in files]}


class Comparison(Call):
    @operation("compare_runs", Scope.READ, gives=ComparisonSerializer)
    def get(self, me: Membership, run_id: UUID, other_id: UUID) -> dict[str, Any]:
        """Two finished runs' figures side by side. A figure that one of them lacks is null."""
        return {"sections": comparison.compare(_run(me, run_id), _run(me, other_id), by=me)}


class Results(Call):
    @operation("download_results", Scope.RESULTS, gives=RESULTS)
    def get(self, me: Membership, run_id: UUID) -> FileResponse:
        """For the token's own custodian, until a later run finishes. The encoder turns the file into person ids."""
        return FileResponse(runs.download_results(_run(me, run_id), by=me).open())


class LatestResults(Call):
    @operation("download_latest_results", Scope.RESULTS, gives=RESULTS)
    def get(self, me: Membership) -> FileResponse:
        """From the latest finished run that includes the token's custodian."""
        return FileResponse(runs.download_results(None, by=me).open())
