"""Calls that destroy, and the certificates of it."""

import json
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers

from projects.actions.people import withdraw_custodian
from projects.api.calls import Call, Many, operation
from projects.models import Membership, Scope

from . import actions
from .models import Certificate


class CertificateSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    file = serializers.SerializerMethodField(help_text="Saved as JSON, it is what the encoder's `certificate` checks.")

    def get_file(self, certificate: Certificate) -> dict[str, Any]:
        return dict(json.loads(certificate.document.to_bytes()))


class DestructionSerializer(serializers.Serializer[Any]):
    certificates = CertificateSerializer(many=True, help_text="All of yours in the project. Your token has now ended.")


class DeletionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100, help_text="The project's name, as a guard against a slip.")


class Certificates(Call):
    @operation("list_certificates", Scope.READ, gives=Many(CertificateSerializer))
    def get(self, me: Membership) -> QuerySet[Certificate]:
        """The certificates of destruction that were issued to you, newest first."""
        return actions.certificates_of(me)


class Withdrawal(Call):
    @operation("withdraw_custodian", Scope.SIGN_OFF, gives=DestructionSerializer)
    def post(self, me: Membership) -> dict[str, Any]:
        """Your custodian leaves. If it ever uploaded, every upload, result and report in the project is destroyed."""
        withdraw_custodian(by=me)
        return {"certificates": actions.certificates_of(me)}


class Deletion(Call):
    @operation("delete_project", Scope.MANAGE, takes=DeletionSerializer, gives=DestructionSerializer)
    def post(self, me: Membership, name: str) -> dict[str, Any]:
        """Destroys its encodings and all that derives from them, and ends everyone's place in it."""
        actions.delete_project(name, by=me)
        return {"certificates": actions.certificates_of(me)}


urlpatterns = [
    path("certificates", Certificates.as_view(), name="certificates"),
    path("withdrawal", Withdrawal.as_view(), name="withdrawal"),
    path("deletion", Deletion.as_view(), name="deletion"),
]
