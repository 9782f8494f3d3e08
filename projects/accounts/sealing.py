"""Encrypting what the database must be able to give back, so that a copy of it lets nobody in."""

from base64 import urlsafe_b64encode
from typing import Any

from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.core.signing import JSONSerializer
from django.db import models
from django.utils.crypto import salted_hmac


def cipher() -> MultiFernet:
    secrets = filter(None, (settings.ENCRYPTION_KEY, settings.OLD_ENCRYPTION_KEY))
    keys = (salted_hmac("veilmatch.sealing.1", "", secret=secret, algorithm="sha256") for secret in secrets)
    return MultiFernet([Fernet(urlsafe_b64encode(key.digest())) for key in keys])


class SessionSerializer(JSONSerializer):
    """For a while, a session holds an authenticator's secret, a reset key or an invitation's link."""

    def dumps(self, obj: Any) -> bytes:
        return cipher().encrypt(super().dumps(obj))

    def loads(self, data: bytes) -> Any:
        return super().loads(cipher().decrypt(data))


class SealedField(models.TextField):
    """Holds a token of `cipher`. `rotate_key` finds every such column."""
