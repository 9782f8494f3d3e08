from typing import Any

from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from projects import audit
from projects.accounts.sealing import SealedField, cipher
from projects.models import StoredFile


class Command(BaseCommand):
    help = "Put everything that OLD_ENCRYPTION_KEY protects under ENCRYPTION_KEY, and sign everyone out."

    @transaction.atomic
    def handle(self, **options: Any) -> str:
        files = list(StoredFile.objects.exclude(wrapped_key="").select_for_update().only("wrapped_key"))
        for file in files:
            file.wrapped_key = _rotate(file.wrapped_key)
        StoredFile.objects.bulk_update(files, ["wrapped_key"], batch_size=500)
        for model in apps.get_models():
            for name in (field.name for field in model._meta.fields if isinstance(field, SealedField)):
                for pk, sealed in model._default_manager.select_for_update().values_list("pk", name):
                    model._default_manager.filter(pk=pk).update(**{name: _rotate(sealed)})
        for factor in Authenticator.objects.select_for_update():
            factor.data |= {name: _rotate(factor.data[name]) for name in ("secret", "seed") if name in factor.data}
            factor.save(update_fields=["data"])
        Session.objects.all().delete()
        audit.record("key.rotated", None, files=len(files))
        return f"Done. The keys of {len(files):,} files and all second factors need only ENCRYPTION_KEY now."


def _rotate(sealed: str) -> str:
    try:
        return cipher().rotate(sealed.encode()).decode()
    except InvalidToken:
        raise CommandError(
            "Something is under neither ENCRYPTION_KEY nor OLD_ENCRYPTION_KEY, so nothing was changed. Check both."
        ) from None
