"""A project that tests can take to any stage, through the real actions and the real encoder."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from io import BytesIO
from pathlib import Path
from unittest.mock import patch

from django.conf import settings
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from encoding.actions import agreement, profiles, schemas, uploads
from encoding.encoder.custodian import Custodian
from encoding.encoder.extract import load_extract
from encoding.encoder.keyfile import Keys
from encoding.encoder.manifest import read_manifest
from encoding.encoder.profile import profile
from encoding.encoder.schema import TEMPLATES
from encoding.encoder.shared_profile import share
from linkage.actions import runs
from projects import actions, vault
from projects.models import Invitation, Membership, User

FIELDS = TEMPLATES["minimal"]
PASSWORD = "lantern orchard velvet 41"


def make_user(email, **fields):
    user = User(email=email, name=email.partition("@")[0].title(), **fields)
    user.set_password(PASSWORD)
    user.save()
    return user


def invitation_of(link):
    return Invitation.objects.matching(link.split("/")[-2]).get()


def signed_in(member):
    client = Client()
    client.force_login(getattr(member, "user", member))
    return client


def with_token(member, scopes=None):
    return Client(headers={"Authorization": f"Bearer {actions.create_token('test', 1, scopes, by=member)}"})


@cache
def _records(path):
    return load_extract(path, FIELDS).records


@cache
def _designed(fields, population, design=schemas.Choices.design):
    """Choosing the rules takes longer than most tests, and gives the same for each."""
    return design(schemas.Choices(fields, population))


@dataclass
class Party:
    """A custodian's person, with what stays on their own machine."""

    member: Membership
    file: Path
    keys: Keys | None = field(default=None, repr=False)

    def encoder(self):
        pack = agreement.current_pack(self.member)
        self.keys = self.keys or Keys.generate(pack)
        return Custodian(self.keys, pack)

    def profile(self):
        extract = load_extract(self.file)
        return share(extract, profile(extract, agreement.current_pack(self.member).schema)).to_bytes()

    def send_profile(self):
        return profiles.send_profile(self.profile(), by=self.member)

    def reply(self, *, confirm=False):
        encoder = self.encoder()
        if confirm:
            encoder.confirm(encoder.safety_code, accept_weaker=True)
            self.keys = encoder.keys
        return encoder.reply().to_bytes()

    def send_reply(self, **options):
        return agreement.send_reply(self.reply(**options), by=self.member)

    def encode(self, **options):
        sink = BytesIO()
        self.encoder().encode(_records(self.file), sink, **options)
        return sink.getvalue()

    def encode_update(self, file, **options):
        sink, manifest = BytesIO(), file.with_suffix(".manifest")
        with uploads.download_manifest(by=self.member)[1] as download:
            manifest.write_bytes(download.read())
        self.encoder().encode(_records(file), sink, manifest=read_manifest(manifest), **options)
        return sink.getvalue()

    def update(self, file):
        """Sends what differs in `file`, which is this party's data from then on."""
        self.file = file
        return self.upload(self.encode_update(file))

    def upload(self, data=None):
        return uploads.send_upload(BytesIO(self.encode() if data is None else data), by=self.member)


class World:
    def __init__(self, files, domain="example.org", *, skip_profiles=True, fields=FIELDS, population=1000):
        self.files, self.domain, self.parties = files, domain, []
        owner = make_user(f"corin@{domain}", may_create_projects=True)
        with patch.object(schemas.Choices, "design", lambda choices: _designed(choices.fields, choices.population)):
            self.project = schemas.create_project("Falls study", "Falls after discharge.", fields, population, by=owner)
        self.coordinator = self.project.memberships.get()
        self.north, self.south = self.add("North"), self.add("South")
        self.set_up().sign_off()
        if skip_profiles:
            profiles.skip_profiles(by=self.coordinator)

    def add(self, name):
        user = make_user(f"{name.lower()}@{self.domain}")
        actions.accept_invitation(invitation_of(actions.add_custodian(name, user.email, by=self.coordinator)), by=user)
        self.parties.append(Party(user.memberships.get(), self.files[len(self.parties)]))
        return self.parties[-1]

    def add_reviewer(self):
        user = make_user(f"revel@{self.domain}")
        actions.accept_invitation(invitation_of(actions.invite(user.email, "reviewer", by=self.coordinator)), by=user)
        return user.memberships.get()

    def add_analyst(self, name="ana"):
        user = make_user(f"{name}@{self.domain}")
        actions.accept_invitation(invitation_of(actions.invite(user.email, "analyst", by=self.coordinator)), by=user)
        return user.memberships.get()

    def set_up(self, **changes):
        """Unless told otherwise, each custodian receives its results and not the summary."""
        terms = {
            "purpose": "Falls after discharge.",
            "legal_basis": "Public task.",
            "ethics_reference": "REC 27/0041",
            "end_date": timezone.localdate() + timedelta(days=365),
            "results_for": list(actions.current_custodians(self.project)),
            "summary_for": [],
        }
        actions.change_setup(**terms | changes, by=self.coordinator)
        return self

    def sign_off(self):
        """Each custodian that has not yet signed the current set-up does so."""
        setup = self.project.setups.latest()
        for party in self.parties:
            if party.member.custodian.name in setup.awaited:
                actions.sign_off(setup.hash, by=party.member)
        return self

    def agree(self):
        self.sign_off()
        for confirm in (False, True):
            for party in self.parties:
                party.send_reply(confirm=confirm)
        return self

    def upload(self):
        for party in self.agree().parties:
            party.upload()
        return self

    def start(self):
        return runs.start_run(by=self.upload().coordinator)

    def finish(self):
        return self.upload().run()

    def run(self):
        """Of the uploads that the site has, to its end."""
        from linkage import tasks

        run = runs.start_run(by=self.coordinator)
        tasks.work()
        run.refresh_from_db()
        assert run.state == "finished", run.failure
        return run

    def stored(self):
        """The files of which anything is left in storage, once the sweeper has been."""
        vault.sweep()
        left = {path.parent.name for path in settings.MEDIA_ROOT.glob(f"projects/{self.project.pk}/*/*")}
        return {vault.folder(self.project) / self.project.files.get(pk=pk).name for pk in left}

    def url(self, name, *args):
        return reverse(name, args=[self.project.pk, *args])

    def audited(self, event):
        """Who did it and the details, for each such entry, oldest first."""
        return list(self.project.audit_entries.filter(event=event).order_by("id").values_list("actor", "details"))
