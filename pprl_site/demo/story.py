"""The demo's two projects, played through the site's own actions, the encoder and the worker."""

import shutil
import time
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.base import ContentFile
from django.core.management import CommandError
from django.utils import timezone
from django.utils.text import slugify

from encoding.actions import agreement, forecasts, profiles, schemas, uploads
from encoding.encoder.custodian import Custodian
from encoding.encoder.extract import load_extract
from encoding.encoder.keyfile import KeyFile, Keys
from encoding.encoder.profile import profile
from encoding.encoder.shared_profile import share
from encoding.encoder.translation import fingerprint
from linkage.actions import runs
from linkage.models import Run
from linkage.synthetic import USUAL_FIELDS, write_set
from projects import actions
from projects.models import Invitation, Membership, Organisation, Role, User

PASSPHRASE = "only a demo, so no secret"
HOSPITAL, AMBULANCE, REGISTRY = "Northfield Hospital", "Southmoor Ambulance Service", "Eastbrook Cancer Registry"
UNIT, RECORDS_OFFICE = "Westmere Linkage Unit", "Westmere Records Office"
POPULATION = 20_000
RUN_SECONDS = 600


def play(desk: Path) -> dict[str, User]:
    """Returns an account for each role. What that custodian would keep on its own machine goes in `desk`."""
    coordinator = _join(actions.invite_to_site(), "coordinator", UNIT)
    with TemporaryDirectory(dir=desk.parent) as folder:
        files = write_set(Path(folder), rows=[4000, 3000, 2000])
        desk.mkdir()
        shutil.copy(files[0], desk / "data.csv")

        finished = Study("Falls after discharge", "To learn who falls again after leaving hospital.", coordinator)
        hospital, *_ = finished.gather(dict(zip((HOSPITAL, AMBULANCE, REGISTRY), files, strict=True)))
        reviewer = finished.add_reviewer()
        late, whole = finished.parties[-1], files[-1]
        # A first extract that lacks its last rows, so that there are two runs worth comparing.
        late.file = Path(folder, "partial.csv")
        late.file.write_bytes(b"".join(whole.read_bytes().splitlines(keepends=True)[:1500]))
        for party in finished.parties:
            party.upload()
        finished.link()
        late.file = whole
        late.upload()
        finished.link()
        hospital.keep_key_file(desk)

        half_done = Study("Cancer care pathways", "To learn how long people wait for treatment.", coordinator)
        hospital, registry = half_done.gather({HOSPITAL: files[0], REGISTRY: files[2]})
        half_done.add_reviewer()
        forecasts.request_forecast(USUAL_FIELDS, POPULATION, by=half_done.coordinator)
        registry.upload()
        hospital.keep_key_file(desk)
    return {Role.COORDINATOR: coordinator, Role.CUSTODIAN: hospital.member.user, Role.REVIEWER: reviewer}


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

    def keep_key_file(self, desk: Path) -> None:
        assert self.keys
        (desk / f"{slugify(self.member.project.name)}.key").write_bytes(KeyFile.lock(self.keys, PASSPHRASE).to_bytes())


class Study:
    def __init__(self, name: str, purpose: str, coordinator: User) -> None:
        self.purpose = purpose
        self.project = schemas.create_project(name, purpose, USUAL_FIELDS, POPULATION, by=coordinator)
        self.coordinator = self.project.memberships.get()
        self.parties: list[Party] = []

    def gather(self, files: dict[str, Path]) -> list[Party]:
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
        )
        for party in self.parties:
            actions.sign_off(setup.hash, by=party.member)
        # The last to send a card draws the secret and confirms, and then the others can.
        for party in [*self.parties, *self.parties[:-1]]:
            party.reply()
        return self.parties

    def add_reviewer(self) -> User:
        email = _address(Role.REVIEWER, RECORDS_OFFICE)
        link = actions.invite(email, Role.REVIEWER, organisation=RECORDS_OFFICE, by=self.coordinator)
        return _join(link, Role.REVIEWER, RECORDS_OFFICE)

    def link(self) -> None:
        run, deadline = runs.start_run(by=self.coordinator), time.monotonic() + RUN_SECONDS
        while run.active and time.monotonic() < deadline:
            time.sleep(0.2)
            run.refresh_from_db()
        if run.state != Run.State.FINISHED:
            raise CommandError(f"The demo's run did not finish. {run.failure}")
