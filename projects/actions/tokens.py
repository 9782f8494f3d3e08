"""Making and revoking API tokens. A membership holds tokens for its project, and an account those that create one."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from projects import access, audit
from projects.errors import RefusedError
from projects.models import Membership, Role, Scope, Token, User

MAX_TOKEN_DAYS = 365

_SCOPES: dict[str, list[Scope]] = {
    Role.COORDINATOR: [Scope.READ, Scope.MANAGE, Scope.RUNS, Scope.RELEASE, Scope.TOKENS],
    Role.CUSTODIAN: [
        Scope.READ,
        Scope.SIGN_OFF,
        Scope.UPLOAD,
        Scope.DISCLOSE,
        Scope.RELEASE,
        Scope.RESULTS,
        Scope.TOKENS,
    ],
    Role.REVIEWER: [Scope.READ, Scope.REVIEW, Scope.CARD, Scope.TOKENS],
    Role.ANALYST: [Scope.READ, Scope.CARD, Scope.RESULTS, Scope.TOKENS],
}


def scopes_for(holder: Membership | User) -> list[Scope]:
    if isinstance(holder, Membership):
        return _SCOPES[holder.role]
    access.check_may_create_projects(holder)
    return [Scope.CREATE_PROJECTS]


def tokens_of(holder: Membership | User) -> QuerySet[Token]:
    return holder.tokens.all() if isinstance(holder, Membership) else holder.tokens.filter(membership=None)


@transaction.atomic
def create_token(
    name: str, days: int, scopes: Collection[str] | None = None, *, by: Membership | User, parent: Token | None = None
) -> str:
    """Returns the secret. With no `scopes`, the token has all that its holder can give.

    One made with another token, its `parent`, ends when that does, and has no more scopes in the same project.
    """
    offered = scopes_for(by)
    if parent and parent.membership:
        offered = [scope for scope in offered if scope in parent.scopes]
    if scopes is not None and not (scopes and set(scopes) <= set(offered)):
        raise RefusedError(f"Choose one or more of these scopes: {', '.join(offered)}.")
    if not 1 <= days <= MAX_TOKEN_DAYS:
        raise RefusedError(f"A token lasts from 1 to {MAX_TOKEN_DAYS} days.")
    chosen = [scope.value for scope in offered if scopes is None or scope in scopes]
    holder = {"user": by.user, "membership": by} if isinstance(by, Membership) else {"user": by}
    token, secret = Token.objects.issue(timedelta(days=days), **holder, name=name, scopes=chosen, parent=parent)
    if parent and parent.expires_at < token.expires_at:
        token.expires_at = parent.expires_at
        token.save(update_fields=["expires_at"])
    audit.record("token.created", by, name=name, scopes=", ".join(chosen), until=str(token.expires_at.date()))
    return secret


@transaction.atomic
def revoke_token(token: Token, *, by: Membership | User) -> None:
    """The tokens that were made with it go too."""
    if not tokens_of(by).filter(pk=token.pk).delete()[0]:
        raise RefusedError("That token is not yours, or has already been revoked.")
    audit.record("token.revoked", by, name=token.name)


def note_use(token: Token) -> None:
    """By the day, so that a program that polls does not keep taking the database's write lock."""
    if token.last_used_on != (today := timezone.localdate()):
        Token.objects.filter(pk=token.pk).update(last_used_on=today)
