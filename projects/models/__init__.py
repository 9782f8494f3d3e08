"""People, projects, what custodians sign off, and the audit trail."""

from .audit import AuditEntry
from .credentials import Invitation, Scope, Token
from .files import StoredFile
from .people import Custodian, Entity, Membership, Organisation, Project, Role, Turn, User
from .setups import Setup, SignOff

__all__ = [
    "AuditEntry",
    "Custodian",
    "Entity",
    "Invitation",
    "Membership",
    "Organisation",
    "Project",
    "Role",
    "Scope",
    "Setup",
    "SignOff",
    "StoredFile",
    "Token",
    "Turn",
    "User",
]
