"""Calls about a project's custodians, members and invitations."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from projects import actions
from projects.models import Custodian, Invitation, Membership, Role, Scope

from .calls import Call, Many, custodians_named, operation


class CustodianSerializer(serializers.ModelSerializer[Custodian]):
    class Meta:
        model = Custodian
        fields = ["id", "name"]
        read_only_fields = fields


class MemberSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField(source="user.name")
    email = serializers.EmailField(source="user.email")
    organisation = serializers.CharField(source="user.organisation", allow_null=True)
    role = serializers.ChoiceField(Role.values)
    custodian = CustodianSerializer(allow_null=True)


class InvitationSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    email = serializers.EmailField()
    role = serializers.ChoiceField(Role.values)
    custodian = CustodianSerializer(allow_null=True)
    expires_at = serializers.DateTimeField()


class IssuedInvitationSerializer(serializers.Serializer[Any]):
    invitation = InvitationSerializer()
    link = serializers.URLField(allow_null=True, help_text="To pass on. Null if the site has sent it by email.")


class NewCustodianSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100, help_text="The organisation.")
    email = serializers.EmailField(max_length=254, help_text="Of the person who will encode its file.")


class NewInvitationSerializer(serializers.Serializer[Any]):
    email = serializers.EmailField(max_length=254)
    role = serializers.ChoiceField(Role.values)
    custodian = serializers.UUIDField(required=False, allow_null=True, help_text="With the role `custodian` only.")
    organisation = serializers.CharField(max_length=100, required=False, allow_blank=True)


class TwoFactorRuleSerializer(serializers.Serializer[Any]):
    required = serializers.BooleanField()  # type: ignore[assignment]


def _issued(me: Membership, email: str, link: str | None) -> dict[str, Any]:
    return {"invitation": me.project.invitations.get(email=email.lower()), "link": link}


class Custodians(Call):
    for_every_role = True

    @operation("list_custodians", Scope.READ, gives=Many(CustodianSerializer))
    def get(self, me: Membership) -> QuerySet[Custodian]:
        """The organisations that bring a file."""
        return actions.current_custodians(me.project)

    @operation(
        "add_custodian", Scope.MANAGE, takes=NewCustodianSerializer, gives=IssuedInvitationSerializer, status=201
    )
    def post(self, me: Membership, name: str, email: str) -> dict[str, Any]:
        """Also invites its person. This voids the sign-offs, and key agreement starts again."""
        return _issued(me, email, actions.add_custodian(name, email, by=me))


class OneCustodian(Call):
    @operation("remove_custodian", Scope.MANAGE)
    def delete(self, me: Membership, custodian_id: UUID) -> None:
        """Its people lose access. This voids the sign-offs, key agreement starts again, and every upload is erased."""
        actions.remove_custodian(get_object_or_404(actions.current_custodians(me.project), pk=custodian_id), by=me)


class Members(Call):
    for_every_role = True

    @operation("list_members", Scope.READ, gives=Many(MemberSerializer))
    def get(self, me: Membership) -> QuerySet[Membership]:
        """The people who have joined."""
        return me.project.memberships.select_related("user__organisation", "custodian")


class OneMember(Call):
    @operation("remove_member", Scope.MANAGE)
    def delete(self, me: Membership, member_id: UUID) -> None:
        """Their access and their tokens end at once."""
        actions.remove_member(get_object_or_404(me.project.memberships, pk=member_id), by=me)


class Invitations(Call):
    @operation("list_invitations", Scope.READ, gives=Many(InvitationSerializer))
    def get(self, me: Membership) -> QuerySet[Invitation]:
        """Those that have not been used."""
        return me.project.invitations.select_related("custodian")

    @operation("invite", Scope.MANAGE, takes=NewInvitationSerializer, gives=IssuedInvitationSerializer, status=201)
    def post(self, me: Membership, email: str, custodian: UUID | None = None, **place: str) -> dict[str, Any]:
        """The person's earlier link stops working. They accept in a browser."""
        acts_for = custodians_named(me, "custodian", [custodian])[0] if custodian else None
        return _issued(me, email, actions.invite(email, custodian=acts_for, **place, by=me))


class OneInvitation(Call):
    @operation("withdraw_invitation", Scope.MANAGE)
    def delete(self, me: Membership, invitation_id: UUID) -> None:
        """Its link stops working."""
        actions.withdraw_invitation(get_object_or_404(me.project.invitations, pk=invitation_id), by=me)


class TwoFactorRule(Call):
    @operation("require_two_factor", Scope.MANAGE, takes=TwoFactorRuleSerializer)
    def put(self, me: Membership, required: bool) -> None:
        """While it is required, members without two-factor sign-in are shut out, and so are their tokens."""
        actions.require_two_factor(required, by=me)
