"""Calls about a project's set-up and its sign-offs."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from projects import actions
from projects.models import Membership, Scope, Setup
from projects.models.setups import Doubtful, Level, Review

from .calls import Call, Many, custodians_named, operation


class RecipientSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    results = serializers.BooleanField(help_text="Whether it receives person ids for its records.")
    summary = serializers.BooleanField(help_text="Whether it receives each run's summary.")


class SignOffSerializer(serializers.Serializer[Any]):
    custodian = serializers.UUIDField(source="custodian_id")
    name = serializers.CharField()
    email = serializers.EmailField()
    created_at = serializers.DateTimeField()


class OptionsSerializer(serializers.Serializer[Any]):
    shows_links = serializers.BooleanField(
        required=False, help_text="Whether a custodian may learn which of its records linked."
    )
    level = serializers.ChoiceField(
        Level.values, required=False, help_text="Counts only; person ids; or also a link table for an analyst."
    )
    analyst = serializers.EmailField(
        max_length=254,
        required=False,
        allow_blank=True,
        help_text="The email address of the one person who may receive a link table.",
    )
    epsilon = serializers.FloatField(required=False, allow_null=True, help_text="The analyst's privacy budget.")
    delta = serializers.FloatField(required=False, allow_null=True, help_text="Likewise.")
    review = serializers.ChoiceField(Review.values, required=False, help_text="How many reviewers decide a pair.")
    doubtful = serializers.ChoiceField(
        Doubtful.values, required=False, help_text="The rule for doubtful pairs that no reviewer has decided."
    )
    disclosable = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The fields whose values reviewers may ask for."
    )
    disclosure_budget = serializers.IntegerField(
        min_value=0,
        max_value=Setup.LARGEST_BUDGET,
        required=False,
        help_text="The most values that each custodian may disclose in the project's life.",
    )


class SetupSerializer(OptionsSerializer):
    number = serializers.IntegerField()
    hash = serializers.CharField(help_text="What a custodian signs.")
    reason = serializers.CharField()
    created_at = serializers.DateTimeField()
    purpose = serializers.CharField()
    legal_basis = serializers.CharField()
    ethics_reference = serializers.CharField()
    end_date = serializers.DateField(allow_null=True)
    schema = serializers.SerializerMethodField(help_text="The schema's settings that bear on privacy, in words.")
    custodians = RecipientSerializer(source="roster", many=True)
    sign_offs = SignOffSerializer(many=True)
    signed_off = serializers.BooleanField(help_text="By every custodian.")

    @extend_schema_field(serializers.DictField(child=serializers.CharField()))
    def get_schema(self, setup: Setup) -> dict[str, str]:
        return dict(setup.schema)


class NewSetupSerializer(OptionsSerializer, serializers.ModelSerializer[Setup]):
    results_for = serializers.ListField(child=serializers.UUIDField(), help_text="Custodians that get their results.")
    summary_for = serializers.ListField(child=serializers.UUIDField(), help_text="Custodians that get the summary.")

    class Meta:
        model = Setup
        fields = [
            "purpose",
            "legal_basis",
            "ethics_reference",
            "end_date",
            "results_for",
            "summary_for",
            *Setup.OPTIONS,
        ]
        extra_kwargs = {
            **{name: {"required": True, "allow_blank": False} for name in fields[:3]},
            "end_date": {"required": True, "allow_null": False},
        }


class SignatureSerializer(serializers.Serializer[Any]):
    hash = serializers.CharField(max_length=64, help_text="That of the version which you read.")


class CurrentSetup(Call):
    for_every_role = True

    @operation("get_setup", Scope.READ, gives=SetupSerializer)
    def get(self, me: Membership) -> Setup:
        """The current version, and who has signed it."""
        return me.project.setups.latest()

    @operation("change_setup", Scope.MANAGE, takes=NewSetupSerializer, gives=SetupSerializer)
    def put(self, me: Membership, results_for: list[UUID], summary_for: list[UUID], **terms: Any) -> Setup:
        """Makes a new version, which nobody has signed. Until the first sign-off, it replaces version 1.

        Optional members that are left out stay as they are.
        """
        return actions.change_setup(
            **terms,
            results_for=custodians_named(me, "results_for", results_for),
            summary_for=custodians_named(me, "summary_for", summary_for),
            by=me,
        )


class Setups(Call):
    for_every_role = True

    @operation("list_setups", Scope.READ, gives=Many(SetupSerializer))
    def get(self, me: Membership) -> QuerySet[Setup]:
        """Every version, newest first."""
        return me.project.setups.prefetch_related("sign_offs")


class OwnSignOff(Call):
    @operation("sign_off", Scope.SIGN_OFF, takes=SignatureSerializer, gives=SetupSerializer)
    def post(self, me: Membership, hash: str) -> Setup:
        """For your custodian. It is refused if the set-up has changed since you read it."""
        actions.sign_off(hash, by=me)
        return me.project.setups.latest()

    @operation("withdraw_sign_off", Scope.SIGN_OFF)
    def delete(self, me: Membership) -> None:
        """Uploads, runs and results stop until your custodian signs again."""
        actions.withdraw_sign_off(by=me)
