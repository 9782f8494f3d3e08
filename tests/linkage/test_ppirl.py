"""PPiRL from a template to linked files, and the default encoding on the same patients."""

import json
from io import BytesIO, StringIO

import numpy as np
import pytest
from django.conf import settings
from django.core.management import call_command
from django.urls import reverse

from encoding.actions import agreement, profiles, schemas
from encoding.encoder.errors import EncoderError
from encoding.encoder.mapping import Mapping
from encoding.encoder.ppirl.rows import ROW
from encoding.encoder.profile import profile
from encoding.encoder.progress import silent
from encoding.encoder.schema import TEMPLATES
from encoding.encoder.shared_profile import share
from linkage.engine.pairs import Candidates
from linkage.engine.ppirl import MOST_SHARING, PpirlMatcher
from linkage.synthetic.patients import write_patients
from projects.models import Project
from tests.pprl_site.browsing import Visitor
from tests.world import World, signed_in


@pytest.fixture(scope="module")
def patients(tmp_path_factory):
    return write_patients(tmp_path_factory.mktemp("patients"), records=5000, noise=0.05)


def rehearsed(patients, out, *more):
    files, table = patients
    truth = table.with_name("truth.csv")
    call_command("rehearse", *files, "--repeats=a,b", f"--truth={truth}", f"--out={out}", *more, stdout=StringIO())
    return json.loads((out / "report.json").read_text())


def test_the_default_encoding_links_bangladeshi_patients_unaided(patients, tmp_path):
    assert rehearsed(patients, tmp_path)["measured"]["f1"] > 0.95


def test_increments_link_as_well_as_one_batch(patients, tmp_path):
    ppirl = "--encoding=ppirl", f"--option=places=@{patients[1]}"
    batch, fed = (rehearsed(patients, tmp_path, *ppirl, f"--increments={count}") for count in (0, 2))
    assert [run["incremental"] for run in fed["runs"]] == [False, True, True]
    assert batch["schema"]["level"] == fed["schema"]["level"] == 3
    assert fed["measured"]["f1"] == pytest.approx(batch["measured"]["f1"], abs=0.01)
    assert batch["measured"]["f1"] > 0.9


def test_a_rehearsal_takes_undated_ages_as_this_years_and_says_so(tmp_path):
    for party in "ab":
        (tmp_path / f"{party}.csv").write_text("record_id,name,age,phone\n1,Md Kamal Mia,7 Y 4 M,01700000123\n")
    call_command("rehearse", *tmp_path.glob("*.csv"), f"--out={tmp_path}", stdout=(said := StringIO()))
    assert "No column says when the ages were true" in said.getvalue()


def test_shards_share_out_the_pairs_and_a_crowd_of_namesakes_is_passed_over():
    rows = np.zeros(MOST_SHARING + 11, ROW)
    rows["name"][:, 0], rows["place"], rows["sex"] = np.minimum(np.arange(len(rows)), 10) + 1, 7, 1
    matcher = PpirlMatcher(None)
    pairs = Candidates.merge([matcher.compare([rows, rows], shard, 3) for shard in range(3)])
    assert (pairs.first.tolist(), (pairs.second - len(rows)).tolist()) == ([*range(10)], [*range(10)])


def test_a_project_fits_its_level_to_the_profiles_then_freezes_it_and_links(db, patients):
    files, table = patients
    world = World(files, skip_profiles=False)
    options = {"places": table.read_text("utf-8")}
    schemas.change_schema(TEMPLATES["PPiRL"], 3000, encoding="ppirl", options=options, by=world.coordinator)
    world.sign_off()

    def schema():
        return agreement.current_pack(world.north.member).schema

    extracts = [schema().load(file, Mapping(repeats=True), silent, every_field=True) for file in files]
    counts = [share(extract, profile(extract, schema())) for extract in extracts]
    assert schema().level == 2
    for party, own in zip(world.parties, counts, strict=True):
        profiles.send_profile(own.to_bytes(), by=party.member)
    assert schema().level == 3
    assert not world.project.setups.latest().awaited

    for party in world.parties:
        party.send_reply()
    with pytest.raises(EncoderError, match=r"could read it.*needs your consent"):
        (encoder := world.north.encoder()).confirm(encoder.safety_code)
    for party, own in zip(world.agree().parties, counts, strict=True):
        finer = own.from_dict(own.to_dict() | {"small_groups": {k: [0, 0, 0] for k in own.small_groups}})
        profiles.send_profile(finer.to_bytes(), by=party.member)
    assert schema().level == 3

    for party, extract in zip(world.parties, extracts, strict=True):
        party.encoder().encode(extract.records, sink := BytesIO())
        party.upload(sink.getvalue())
    run = world.run()
    assert run.summary["matches"] > 600
    assert "Whole name" in signed_in(world.coordinator).get(world.url("report:page", run.pk)).text


@pytest.mark.usefixtures("database_beside_playwright")
def test_a_coordinator_starts_from_the_template_and_pastes_the_places(browser, live_server, world, patients):
    visitor = Visitor(browser, set())
    cookie = signed_in(world.coordinator).cookies[settings.SESSION_COOKIE_NAME]
    visitor.page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    visitor.page.goto(live_server.url + reverse("encoding:create_project"))
    visitor.press("PPiRL")
    visitor.fill({"Project name": "Patients", "Most people in any one file": "9000"})
    visitor.press("Create project")
    visitor.page.get_by_label("Table of places").fill("upazila,district")
    visitor.press("Save the schema")
    visitor.see("must start with a header")
    visitor.look("ppirl")
    visitor.page.get_by_label("Table of places").fill(patients[1].read_text("utf-8"))
    visitor.press("Save the schema")
    visitor.see("512 geocodes")
    visitor.look("ppirl")
    assert Project.objects.get(name="Patients").epochs.latest().schema.encoding == "ppirl"
