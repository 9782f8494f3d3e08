"""The demo's two projects, played through the site's own actions, the encoder and the worker."""

import time
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files.base import ContentFile
from django.core.management import CommandError
from django.utils import timezone
from django.utils.text import slugify

from encoding.actions import agreement, forecasts, profiles, schemas, uploads
from encoding.encoder.custodian import Custodian
from encoding.encoder.extract import load_extract
from encoding.encoder.keyfile import KeyFile, Keys
from encoding.encoder.profile import profile
from encoding.encoder.recipients import RecipientKeys
from encoding.encoder.shared_profile import share
from encoding.encoder.translation import fingerprint
from linkage.actions import runs
from linkage.disclosure import actions as disclosure
from linkage.models import Run
from linkage.release import actions as releases
from linkage.synthetic import USUAL_FIELDS, write_set
from projects import actions
from projects.models import Invitation, Membership, Organisation, Role, User
from projects.models.setups import Level

PASSPHRASE = "only a demo, so no secret"
HOSPITAL, AMBULANCE, REGISTRY = "Northfield Hospital", "Southmoor Ambulance Service", "Eastbrook Cancer Registry"
UNIT, RECORDS_OFFICE, INSTITUTE = "Westmere Linkage Unit", "Westmere Records Office", "Westmere Health Institute"
POPULATION = 20_000
RUN_SECONDS = 600
EVERY_OPTION = {
    "disclosable": USUAL_FIELDS,
    "disclosure_budget": 200,
    "shows_links": True,
    "level": Level.TABLE,
    "epsilon": 2,
    "delta": 1e-8,
}


def play(desk: Path) -> dict[str, User]:
    """Returns the accounts, by role. What each would keep on its own machine goes in a folder of `desk`."""
    coordinator = _join(actions.invite_to_site(), Role.COORDINATOR, UNIT)
    with TemporaryDirectory(dir=desk.parent) as folder:
        made = zip((HOSPITAL, AMBULANCE, REGISTRY), write_set(Path(folder), rows=[4000, 3000, 2000]), strict=True)
        files = {name: _with_content(file, _desk_of(desk, name) / "data.csv") for name, file in made}

        finished = Study("Falls after discharge", "To learn who falls again after leaving hospital.", coordinator, desk)
        hospital, ambulance, registry = finished.gather(
            files, **EVERY_OPTION, analyst=_address(Role.ANALYST, INSTITUTE)
        )
        reviewer = finished.add_recipient(Role.REVIEWER, RECORDS_OFFICE)
        analyst = finished.add_recipient(Role.ANALYST, INSTITUTE)
        # A first extract that lacks its last rows, so that there are two runs worth comparing.
        registry.file = Path(folder, "partial.csv")
        registry.file.write_bytes(b"".join(files[REGISTRY].read_bytes().splitlines(keepends=True)[:1500]))
        for party in finished.parties:
            party.upload()
        finished.link()
        registry.file = files[REGISTRY]
        registry.upload()
        finished.link()
    release = releases.propose_release(by=finished.coordinator)
    for party in ambulance, registry:
        releases.approve_release(release.number, release.checksum, by=party.member)

    half_done = Study("Cancer care pathways", "To learn how long people wait for treatment.", coordinator, desk)
    _, uploader = half_done.gather({name: files[name] for name in (HOSPITAL, REGISTRY)})
    half_done.invite(Role.REVIEWER, RECORDS_OFFICE)
    forecasts.request_forecast(USUAL_FIELDS, POPULATION, by=half_done.coordinator)
    uploader.upload()
    return {
        Role.COORDINATOR: coordinator,
        Role.CUSTODIAN: hospital.member.user,
        f"{Role.CUSTODIAN} 2": ambulance.member.user,
        f"{Role.CUSTODIAN} 3": registry.member.user,
        Role.REVIEWER: reviewer.user,
        Role.ANALYST: analyst.user,
    }


def _desk_of(desk: Path, organisation: str) -> Path:
    (folder := desk / slugify(organisation)).mkdir(parents=True, exist_ok=True)
    return folder


def _with_content(file: Path, copy: Path) -> Path:
    """A release needs a column that is no identifier."""
    header, *rows = file.read_text("utf-8").splitlines()
    random = Random(file.name)
    lines = [f"{header},visits", *(f"{row},{random.randint(1, 9)}" for row in rows), ""]
    copy.write_text("\n".join(lines), "utf-8")
    return copy


def _address(role: str, organisation: str) -> str:
    return f"{role}@{slugify(organisation.split()[0])}.example"


def _join(link: str | None, role: str, organisation: str) -> User:
    """The account has no password: the demo's links are the only way in."""
    assert link
    email = _address(role, organisation)
    if not (user := User.objects.filter(email=email).first()):
        employer, _ = Organisation.objects.get_or_create(name=organisation)
        user = User(email=email, name=f"{organisation.split()[0]} {role}", organisation=employer)
        user.set_unusable_password()
    actions.accept_invitation(Invitation.objects.matching(link.split("/")[-2]).get(), by=user)
    return user


class Party:
    """A custodian's person, with the encoder."""

    def __init__(self, member: Membership, file: Path) -> None:
        self.member, self.file = member, file
        self.keys: Keys | None = None

    def _encoder(self) -> Custodian:
        pack = agreement.download_pack(by=self.member)
        self.keys = self.keys or Keys.generate(pack)
        return Custodian(self.keys, pack)

    def send_profile(self) -> None:
        schema = agreement.current_pack(self.member).schema
        extract = load_extract(self.file)
        profiles.send_profile(share(extract, profile(extract, schema)).to_bytes(), by=self.member)

    def reply(self) -> None:
        """With a confirmation, once there is a safety code."""
        encoder = self._encoder()
        if encoder.safety_code:
            encoder.confirm(encoder.safety_code)
            self.keys = encoder.keys
        agreement.send_reply(encoder.reply().to_bytes(), by=self.member)

    def upload(self) -> None:
        encoder, encoded = self._encoder(), BytesIO()
        extract = load_extract(self.file, encoder.pack.schema.fields)
        encoder.encode(extract.records, encoded, fingerprint=fingerprint(self.file, extract.records.ids))
        uploads.send_upload(ContentFile(encoded.getvalue()), by=self.member)


class Study:
    def __init__(self, name: str, purpose: str, coordinator: User, desk: Path) -> None:
        self.purpose, self.desk = purpose, desk
        self.project = schemas.create_project(name, purpose, USUAL_FIELDS, POPULATION, by=coordinator)
        self.coordinator = self.project.memberships.get()
        self.parties: list[Party] = []

    def gather(self, files: dict[str, Path], **options: Any) -> list[Party]:
        """Everything from inviting the custodians to their agreeing a secret."""
        for name, file in files.items():
            link = actions.add_custodian(name, _address(Role.CUSTODIAN, name), by=self.coordinator)
            self.parties.append(Party(self.project.memberships.get(user=_join(link, Role.CUSTODIAN, name)), file))
        for party in self.parties:
            party.send_profile()
        setup = actions.change_setup(
            self.purpose,
            "A task in the public interest: research under the health board's data sharing agreement.",
            "Westmere Ethics Committee, 0041",
            timezone.localdate() + timedelta(days=365),
            results_for=list(actions.current_custodians(self.project)),
            summary_for=[],
            review="single",
            by=self.coordinator,
            **options,
        )
        for party in self.parties:
            actions.sign_off(setup.hash, by=party.member)
        # The last to send a card draws the secret and confirms, and then the others can.
        for party in [*self.parties, *self.parties[:-1]]:
            party.reply()
        for name, party in zip(files, self.parties, strict=True):
            assert party.keys
            self._keep(party.keys, name)
        return self.parties

    def invite(self, role: Role, organisation: str) -> Membership:
        link = actions.invite(_address(role, organisation), role, organisation=organisation, by=self.coordinator)
        return self.project.memberships.get(user=_join(link, role, organisation))

    def add_recipient(self, role: Role, organisation: str) -> Membership:
        """A reviewer or an analyst, with a key file to which custodians can seal values."""
        member = self.invite(role, organisation)
        keys = RecipientKeys.generate(disclosure.personal_pack(by=member))
        disclosure.send_card(keys.card.to_bytes(), by=member)
        self._keep(keys, organisation)
        return member

    def _keep(self, keys: Keys | RecipientKeys, organisation: str) -> None:
        path = _desk_of(self.desk, organisation) / f"{slugify(self.project.name)}.key"
        path.write_bytes(KeyFile.lock(keys, PASSPHRASE).to_bytes())

    def link(self) -> None:
        run, deadline = runs.start_run(by=self.coordinator), time.monotonic() + RUN_SECONDS
        while run.active and time.monotonic() < deadline:
            time.sleep(0.2)
            run.refresh_from_db()
        if run.state != Run.State.FINISHED:
            raise CommandError(f"The demo's run did not finish. {run.failure}")
