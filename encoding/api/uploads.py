"""Calls about uploads."""

from io import BytesIO
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers

from encoding.actions import transfers, uploads
from encoding.models import Transfer, Upload
from projects.api.calls import Call, Many, Raw, operation
from projects.api.people import CustodianSerializer
from projects.models import Membership, Scope


class ReceiptSerializer(serializers.ModelSerializer[Upload]):
    custodian = CustodianSerializer(read_only=True)

    class Meta:
        model = Upload
        fields = ["id", "custodian", "number", "state", "records", "new", "corrected", "withdrawn"]
        fields += ["size_bytes", "checksum", "created_at"]
        read_only_fields = fields


class ChecksumSerializer(serializers.Serializer[Any]):
    checksum = serializers.CharField(max_length=64, help_text="The upload file's own, which the encoder prints.")


class NewTransferSerializer(ChecksumSerializer):
    size_bytes = serializers.IntegerField()


class PartSerializer(ChecksumSerializer):
    offset = serializers.IntegerField(min_value=0, help_text="The latest `received_bytes`.")


class TransferSerializer(NewTransferSerializer):
    received_bytes = serializers.IntegerField(help_text="Where the next part starts.")
    part_bytes = serializers.IntegerField(help_text="The size of every part but the last.")


class Uploads(Call):
    @operation("list_uploads", Scope.READ, gives=Many(ReceiptSerializer))
    def get(self, me: Membership) -> QuerySet[Upload]:
        """Receipts, newest first. A custodian gets its own, and a coordinator everyone's."""
        receipts = me.custodian.uploads.all() if me.custodian else Upload.objects.filter(epoch__project=me.project)
        return receipts.select_related("custodian").order_by("-created_at")

    @operation("upload", Scope.UPLOAD, takes=Raw("An upload file."), gives=ReceiptSerializer, status=201)
    def post(self, me: Membership) -> Upload:
        """A file in one request. It updates or replaces your earlier upload; if it is refused, that one stays."""
        return uploads.send_upload(self.request.stream or BytesIO(), by=me)


class Manifest(Call):
    @operation("download_manifest", Scope.UPLOAD, gives=Raw("The custodian's manifest."))
    def get(self, me: Membership) -> FileResponse:
        """What the site holds of the token's custodian, from which the encoder works out an update."""
        return FileResponse(uploads.download_manifest(by=me)[1])


class OwnTransfer(Call):
    @operation("begin_transfer", Scope.UPLOAD, takes=NewTransferSerializer, gives=TransferSerializer)
    def post(self, me: Membership, checksum: str, size_bytes: int) -> Transfer:
        """Begins an upload in parts. The same checksum and size resume an unfinished one; any others replace it."""
        return transfers.begin_transfer(checksum, size_bytes, by=me)

    @operation("discard_transfer", Scope.UPLOAD)
    def delete(self, me: Membership) -> None:
        """Erases the parts of your unfinished upload."""
        transfers.discard_transfer(by=me)


class Parts(Call):
    @operation("send_part", Scope.UPLOAD, query=PartSerializer, takes=Raw("One part."), gives=TransferSerializer)
    def post(self, me: Membership, checksum: str, offset: int) -> Transfer:
        """A part that does not start at `received_bytes` is passed over, so sending one twice does no harm."""
        return transfers.send_part(checksum, offset, self.request.stream or BytesIO(), by=me)


class Finish(Call):
    @operation("finish_transfer", Scope.UPLOAD, query=ChecksumSerializer, gives=ReceiptSerializer, status=201)
    def post(self, me: Membership, checksum: str) -> Upload:
        """Checks the whole file. Asking again gives the same receipt."""
        return transfers.finish_transfer(checksum, by=me)
