"""Certificates, which outlast the project and its members, and the key that signs them."""

import secrets
from functools import cached_property
from typing import Self

from django.db import models

from encoding.encoder import certificate, crypto
from projects.accounts.sealing import SealedField, cipher
from projects.models import Entity, Project, User


class SiteKey(models.Model):
    """There is one row."""

    sealed = SealedField()

    def __str__(self) -> str:
        return self.public.hex()

    @classmethod
    def get(cls) -> Self:
        fresh = {"sealed": lambda: cipher().encrypt(secrets.token_bytes(32)).decode()}
        return cls.objects.get_or_create(pk=1, defaults=fresh)[0]

    @property
    def public(self) -> bytes:
        return crypto.signing_public_key(cipher().decrypt(self.sealed))

    def sign(self, message: bytes) -> bytes:
        return crypto.sign(cipher().decrypt(self.sealed), message)


class Certificate(Entity):
    project = models.ForeignKey(Project, models.PROTECT, related_name="certificates")
    readers = models.ManyToManyField(User, related_name="certificates")  # its custodian's people, and the coordinators
    content = models.JSONField()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"Certificate for {self.document.custodian}"

    @cached_property
    def document(self) -> certificate.Certificate:
        return certificate.Certificate.from_dict(self.content)
