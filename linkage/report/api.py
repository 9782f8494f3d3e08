"""The API's calls for a run's quality report."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers

from projects.api.calls import Call, Raw, operation
from projects.errors import RefusedError
from projects.models import Membership, Scope

from . import reading
from .rates import USUAL_TARGET, for_target


class TargetSerializer(serializers.Serializer[Any]):
    false_per_1000 = serializers.FloatField(
        min_value=0, max_value=1000, default=USUAL_TARGET, help_text="The most false links to allow."
    )


class TargetThresholdSerializer(serializers.Serializer[Any]):
    probability = serializers.FloatField(help_text="Link above this. `choose_threshold` applies it to the next run.")
    links = serializers.IntegerField()
    false_per_1000 = serializers.FloatField()
    missed_per_1000 = serializers.FloatField()


class Figures(Call):
    @operation("get_report", Scope.READ, gives=Raw("The quality report, as in docs/quality.md.", "application/json"))
    def get(self, me: Membership, run_id: UUID) -> HttpResponse:
        """For those to whom the set-up gives the summary."""
        run = get_object_or_404(me.project.runs, pk=run_id)
        return reading.as_file(run, reading.read_report(run, by=me), "json")


class Printable(Call):
    @operation("download_report", Scope.READ, gives=Raw("The quality report as one printable file.", "text/html"))
    def get(self, me: Membership, run_id: UUID) -> HttpResponse:
        """For those to whom the set-up gives the summary."""
        run = get_object_or_404(me.project.runs, pk=run_id)
        return reading.as_file(run, reading.read_report(run, by=me), "html")


class Target(Call):
    @operation("find_threshold", Scope.READ, query=TargetSerializer, gives=TargetThresholdSerializer)
    def get(self, me: Membership, run_id: UUID, false_per_1000: float) -> dict[str, Any]:
        """The lowest threshold that is expected to meet a target for false links."""
        report = reading.read_report(get_object_or_404(me.project.runs, pk=run_id), by=me)
        if not (found := for_target(report, false_per_1000)):
            raise RefusedError("No threshold is expected to reach that target.", "out_of_reach")
        return found


urlpatterns = [
    path("runs/<uuid:run_id>/report", Figures.as_view(), name="report"),
    path("runs/<uuid:run_id>/report/printable", Printable.as_view(), name="printable_report"),
    path("runs/<uuid:run_id>/report/target", Target.as_view(), name="report_target"),
]
