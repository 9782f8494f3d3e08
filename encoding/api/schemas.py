"""Calls about the schema, the custodians' profiles and forecasts."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from encoding.actions import forecasts, profiles, schemas
from encoding.encoder.fields import Field
from encoding.encoder.schema import (
    DEFAULT_ENCODING,
    ENCODINGS,
    LARGEST_POPULATION,
    TEMPLATE_ENCODINGS,
    TEMPLATES,
    schema_class,
)
from encoding.models import Forecast, Profile, SchemaVersion
from projects import access
from projects.api.calls import Call, Many, Raw, operation
from projects.api.people import CustodianSerializer
from projects.errors import RefusedError
from projects.models import Membership, Scope

SCHEMA_FILE = Raw("A schema file.", "application/json")
FIELD_NAMES = [field.value for field in Field]


def _options_by_encoding() -> str:
    listed = {name: ", ".join(f"`{each.name}`" for each in schema_class(name).OPTIONS) for name in ENCODINGS}
    return " ".join(f"For `{name}`: {options or 'none'}." for name, options in listed.items())


class FieldChoiceSerializer(serializers.Serializer[Any]):
    template = serializers.ChoiceField(list(TEMPLATES), required=False, help_text="Give this or `link_on`.")
    link_on = serializers.ListField(child=serializers.ChoiceField(FIELD_NAMES), required=False)
    population = serializers.IntegerField(
        min_value=1, max_value=LARGEST_POPULATION, help_text="The most people that any one file will ever hold."
    )
    encoding = serializers.ChoiceField(list(ENCODINGS), required=False, help_text=f"`{DEFAULT_ENCODING}` unless given.")
    options = serializers.DictField(required=False, help_text=f"By name. {_options_by_encoding()}")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        template, names = attrs.pop("template", None), attrs.pop("link_on", None)
        if template in TEMPLATE_ENCODINGS:
            attrs.setdefault("encoding", TEMPLATE_ENCODINGS[template])
        if not schema_class(attrs.get("encoding", DEFAULT_ENCODING)).takes_fields:
            if template or names:
                raise serializers.ValidationError("This encoding takes neither a template nor fields to link on.")
            return {**attrs, "fields": ()}
        if bool(template) == bool(names):
            raise serializers.ValidationError("Give either a template or the fields to link on.")
        return {**attrs, "fields": TEMPLATES[template] if template else [*map(Field, names)]}


class NewSchemaSerializer(FieldChoiceSerializer):
    stand_ins = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="More values that count as missing."
    )


class SchemaSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    hash = serializers.CharField(source="schema.hash")
    author = serializers.EmailField()
    reason = serializers.CharField()
    created_at = serializers.DateTimeField()
    link_on = serializers.ListField(source="schema.fields", child=serializers.ChoiceField(FIELD_NAMES))
    population = serializers.IntegerField(source="schema.population")
    stand_ins = serializers.ListField(source="schema.stand_ins", child=serializers.CharField())
    encoding = serializers.ChoiceField(list(ENCODINGS), source="schema.encoding")
    options = serializers.DictField(source="schema.options")
    exposure = serializers.CharField(source="schema.exposure", help_text="What the site can learn from an upload.")


class VersionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(required=False, min_value=1, help_text="The current version unless given.")


class ProfileSerializer(serializers.Serializer[Any]):
    custodian = CustodianSerializer()
    created_at = serializers.DateTimeField()
    records = serializers.IntegerField(source="counts.records")
    completeness = serializers.SerializerMethodField(help_text="By field: the share of records that have it.")

    @extend_schema_field(serializers.DictField(child=serializers.FloatField()))
    def get_completeness(self, profile: Profile) -> dict[str, float]:
        return {field.value: profile.counts.completeness(field) for field in profile.counts.fields}


class TrialSerializer(serializers.Serializer[Any]):
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    unlinkable = serializers.FloatField(help_text="The share of records too thin or too common to link.")
    exposed = serializers.FloatField(help_text="The share that the site can compare with a different person.")
    pairs_per_record = serializers.FloatField(help_text="Different people seen for each record, on average.")


class ForecastResultSerializer(serializers.Serializer[Any]):
    records = serializers.ListField(child=serializers.IntegerField(), help_text="In each file of invented people.")
    smaller_by = serializers.FloatField(help_text="How many times as large the real files may be.")
    usual = TrialSerializer()
    messy = TrialSerializer(help_text="With twice the usual errors.")


class ForecastSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    state = serializers.ChoiceField(Forecast.State.values)
    created_at = serializers.DateTimeField()
    link_on = serializers.ListField(source="fields", child=serializers.ChoiceField(FIELD_NAMES))
    population = serializers.IntegerField(source="question.population")
    rarity_limit = serializers.FloatField(source="question.rarity_limit")
    result = ForecastResultSerializer(allow_null=True)
    failure = serializers.CharField()


class AdviceSerializer(serializers.Serializer[Any]):
    field = serializers.ChoiceField(FIELD_NAMES, allow_null=True, help_text="To add. Null for a looser rarity limit.")
    rarity_limit = serializers.FloatField()
    held_by = serializers.ListField(child=serializers.CharField(), help_text="The custodians whose profiles have it.")
    is_shared = serializers.BooleanField(help_text="Whether two hold it. If not, it was tried as if all did.")
    f1_gain = serializers.FloatField()
    recall_gain = serializers.FloatField()
    precision_gain = serializers.FloatField()


class AdvisedForecastSerializer(ForecastSerializer):
    """Only for coordinators, since the advice tells what each custodian holds."""

    advice = AdviceSerializer(
        source="result.advice",
        many=True,
        allow_null=True,
        help_text="The changes that would help, best first. Null until it has finished, and with little left to gain.",
    )


class CurrentSchema(Call):
    @operation("get_schema", Scope.READ, gives=SchemaSerializer)
    def get(self, me: Membership) -> SchemaVersion:
        """The current version."""
        return schemas.get_version(me, None)

    @operation("change_schema", Scope.MANAGE, takes=NewSchemaSerializer, gives=SchemaSerializer)
    def put(self, me: Membership, **choices: Any) -> SchemaVersion:
        """This voids the sign-offs. Once key agreement has begun, it starts a new epoch and erases every upload."""
        return schemas.change_schema(**choices, by=me)


class Versions(Call):
    @operation("list_schemas", Scope.READ, gives=Many(SchemaSerializer))
    def get(self, me: Membership) -> QuerySet[SchemaVersion]:
        """Every version, newest first."""
        return me.project.schema_versions.all()


class File(Call):
    @operation("export_schema", Scope.READ, query=VersionSerializer, gives=SCHEMA_FILE)
    def get(self, me: Membership, number: int | None = None) -> HttpResponse:
        """To keep with the project's papers, or to import into another project."""
        return HttpResponse(schemas.export_schema(number, by=me), SCHEMA_FILE.media_type)

    @operation("import_schema", Scope.MANAGE, takes=SCHEMA_FILE, gives=SchemaSerializer)
    def put(self, me: Membership) -> SchemaVersion:
        """Changes the schema to the file's choices. The rules are fitted afresh. It takes a clkhash schema too."""
        return schemas.import_schema(self.request.body, by=me)


class Refit(Call):
    @operation("refit_schema", Scope.MANAGE, gives=SchemaSerializer)
    def post(self, me: Membership) -> SchemaVersion:
        """Fits the rules to profiles that came late. If the rules change, a new epoch starts."""
        return schemas.refit_schema(by=me)


class Profiles(Call):
    @operation("list_profiles", Scope.READ, gives=Many(ProfileSerializer))
    def get(self, me: Membership) -> list[Profile]:
        """A custodian gets its own, and a coordinator everyone's."""
        return profiles.visible_profiles(me)

    @operation("send_profile", Scope.UPLOAD, takes=Raw("A profile."), gives=ProfileSerializer, status=201)
    def post(self, me: Membership) -> Profile:
        """The rounded counts that the encoder makes of a data file."""
        return profiles.send_profile(self.request.body, by=me)


class SkipProfiles(Call):
    @operation("skip_profiles", Scope.MANAGE)
    def post(self, me: Membership) -> None:
        """Lets the custodians draw a secret without the profiles that are missing."""
        profiles.skip_profiles(by=me)


def _forecasts(me: Membership) -> QuerySet[Forecast]:
    """Drafts are the coordinators' own."""
    access.check_coordinator(me)
    return me.project.forecasts.all()


class Forecasts(Call):
    @operation("list_forecasts", Scope.READ, gives=Many(AdvisedForecastSerializer))
    def get(self, me: Membership) -> QuerySet[Forecast]:
        """Newest first. For coordinators."""
        return _forecasts(me)

    @operation("request_forecast", Scope.MANAGE, takes=NewSchemaSerializer, gives=AdvisedForecastSerializer, status=202)
    def post(self, me: Membership, **choices: Any) -> Forecast:
        """A worker rehearses these choices on invented people. The project's schema does not change."""
        return forecasts.request_forecast(**choices, by=me)


class OneForecast(Call):
    @operation("get_forecast", Scope.READ, gives=AdvisedForecastSerializer)
    def get(self, me: Membership, forecast_id: UUID) -> Forecast:
        """For coordinators."""
        return get_object_or_404(_forecasts(me), pk=forecast_id)


class CurrentForecast(Call):
    @operation("get_current_forecast", Scope.READ, gives=ForecastSerializer)
    def get(self, me: Membership) -> Forecast:
        """The one for the current schema and profiles, which custodians may read too."""
        if not (forecast := forecasts.current_forecast(me.project.epochs.latest())):
            raise RefusedError("The coordinator has not asked for a forecast of this schema.", "no_forecast")
        return forecast
