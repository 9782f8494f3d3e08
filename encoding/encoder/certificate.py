"""The site's signed statement of what it destroyed, and when."""

from dataclasses import dataclass, replace

from . import crypto
from .documents import Bytes32, Document, Signature, statement


@dataclass(frozen=True)
class Certificate(Document):
    KIND = "certificate"
    REMEDY = "Download it again from the site."

    site: str
    project: str
    project_name: str
    custodian: str
    reason: str
    destroyed_at: str
    destroyed: dict[str, int]
    checksums: tuple[str, ...]  # of this custodian's uploads, as its receipts gave them
    audit_hash: str  # of the trail's entry for the destruction
    site_key: Bytes32
    signature: Signature = bytes(64)

    @property
    def statement(self) -> bytes:
        return statement("certificate", replace(self, signature=bytes(64)))

    @property
    def is_signed(self) -> bool:
        return crypto.is_signed(self.site_key, self.statement, self.signature)

    @property
    def facts(self) -> dict[str, str]:
        return {
            "Site": self.site,
            "Project": self.project_name,
            "For": self.custodian,
            "Destroyed at": self.destroyed_at,
            "Reason": self.reason,
            **{what: f"{count:,}" for what, count in sorted(self.destroyed.items())},
            "Checksums of your uploads": " ".join(self.checksums) or "None",
            "Audit entry": self.audit_hash,
            "Site's key": self.site_key.hex(),
        }
