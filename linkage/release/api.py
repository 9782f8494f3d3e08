"""Calls about releases."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import path
from rest_framework import serializers

from projects.access import own_custodian
from projects.api.calls import Call, Many, Raw, operation
from projects.api.people import CustodianSerializer
from projects.errors import RefusedError
from projects.models import Membership, Scope

from . import access, actions
from .models import Release

WITHDRAWN = Raw("One column, `person_id`.", "text/csv")


class PartSerializer(serializers.Serializer[Any]):
    custodian = CustodianSerializer()
    approved_by = serializers.CharField()
    approved_at = serializers.DateTimeField(allow_null=True)


class ReleaseSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    run_number = serializers.IntegerField()
    analyst_name = serializers.CharField()
    analyst_email = serializers.EmailField()
    epsilon = serializers.FloatField()
    delta = serializers.FloatField()
    checksum = serializers.CharField(help_text="The link table's, which a custodian approves.")
    state = serializers.ChoiceField(Release.State.choices)
    outcome = serializers.CharField(help_text="How it ended, if it has.")
    parts = PartSerializer(many=True)
    withdrawn = serializers.IntegerField(help_text="Its records that have since been withdrawn, linked or not.")
    created_at = serializers.DateTimeField()
    released_at = serializers.DateTimeField(allow_null=True)
    deleted_at = serializers.DateTimeField(allow_null=True, help_text="When the analyst's copies were deleted.")


class BlockSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    persons = serializers.IntegerField()
    link_rate = serializers.FloatField(help_text="The estimated share of them whose links are all right.")


class ApprovalSerializer(serializers.Serializer[Any]):
    checksum = serializers.CharField(max_length=64, help_text="That of the release which you read.")


class _ForAll(Call):
    for_every_role = True


class Releases(_ForAll):
    @operation("list_releases", Scope.READ, gives=Many(ReleaseSerializer))
    def get(self, me: Membership) -> QuerySet[Release]:
        """Newest first. An analyst sees their own."""
        return access.visible_releases(me)

    @operation("propose_release", Scope.RELEASE, gives=ReleaseSerializer, status=201)
    def post(self, me: Membership) -> Release:
        """Of the latest finished run, to the analyst whom the set-up names."""
        return actions.propose_release(by=me)


class Blocks(_ForAll):
    @operation("list_blocks", Scope.READ, gives=Many(BlockSerializer))
    def get(self, me: Membership, number: int) -> list[dict[str, object]]:
        """The estimated link rates, for a coordinator, and for the analyst once it is released."""
        if (blocks := access.visible_blocks(me, access.get_release(me, number))) is None:
            raise RefusedError("A release's figures are for coordinators, and for its analyst while it stands.")
        return blocks


class Approval(Call):
    def member(self, project_id: UUID) -> Membership:
        """A coordinator's token has this scope too, and should hear of its role before it hears of the body."""
        own_custodian(member := super().member(project_id))
        return member

    @operation("approve_release", Scope.RELEASE, takes=ApprovalSerializer, gives=ReleaseSerializer)
    def post(self, me: Membership, number: int, checksum: str) -> Release:
        """For your custodian. The last approval releases it."""
        return actions.approve_release(number, checksum, by=me)


class Revocation(Call):
    @operation("revoke_release", Scope.RELEASE, gives=ReleaseSerializer)
    def post(self, me: Membership, number: int) -> Release:
        """Declines or revokes it, and erases its files. The analyst is told to delete any copies."""
        return actions.revoke_release(number, by=me)


class Deletion(_ForAll):
    @operation("confirm_deletion", Scope.RESULTS, gives=ReleaseSerializer)
    def post(self, me: Membership, number: int) -> Release:
        """The analyst's word that their copies of a release that has ended are deleted."""
        return actions.confirm_deletion(number, by=me)


class OwnList(Call):
    @operation("download_record_list", Scope.RESULTS, gives=Raw("The record list, for the encoder."))
    def get(self, me: Membership, number: int) -> FileResponse:
        """What your custodian needs to seal its columns. It does not say which records linked."""
        return FileResponse(actions.download_list(number, by=me))


class Table(_ForAll):
    @operation("download_link_table", Scope.RESULTS, gives=Raw("The link table, for `join`."))
    def get(self, me: Membership, number: int) -> FileResponse:
        """For the release's analyst."""
        return FileResponse(actions.download_table(number, by=me).open())


class Withdrawn(_ForAll):
    @operation("download_withdrawn", Scope.RESULTS, gives=WITHDRAWN)
    def get(self, me: Membership, number: int) -> FileResponse:
        """For the release's analyst: the people with a record that has since been withdrawn."""
        return FileResponse(actions.download_withdrawn(number, by=me), content_type=WITHDRAWN.media_type)


urlpatterns = [
    path("releases", Releases.as_view(), name="releases"),
    path("releases/<int:number>/blocks", Blocks.as_view(), name="release_blocks"),
    path("releases/<int:number>/approve", Approval.as_view(), name="approve_release"),
    path("releases/<int:number>/revoke", Revocation.as_view(), name="revoke_release"),
    path("releases/<int:number>/deleted", Deletion.as_view(), name="release_deleted"),
    path("releases/<int:number>/list", OwnList.as_view(), name="record_list"),
    path("releases/<int:number>/table", Table.as_view(), name="link_table"),
    path("releases/<int:number>/withdrawn", Withdrawn.as_view(), name="release_withdrawn"),
]
