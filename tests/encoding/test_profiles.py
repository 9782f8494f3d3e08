import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from encoding.actions import agreement, profiles, schemas
from encoding.encoder import crypto
from encoding.encoder.custodian import Custodian
from encoding.encoder.documents import canonical
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field
from encoding.encoder.profile import profile
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.schema import design
from encoding.encoder.shared_profile import SharedProfile, share
from encoding.models import Profile, Upload
from linkage.synthetic import USUAL_FIELDS, write_set
from pprl_site.task_list import Status, tasks_for
from projects import actions
from projects.errors import RefusedError
from tests.world import FIELDS, signed_in

SAMPLE = SharedProfile(2005, 2005, {Field.SURNAME: 2000}, {}, 0, 0, {"surname": (1500, 500)})


def epoch_of(world):
    return world.project.epochs.latest()


def turns(member):
    return [task.link for task in tasks_for(member) if task.status == Status.YOURS]


def enveloped(content):
    checksum = crypto.sha256(canonical(content)).hex()
    return json.dumps({"veilmatch": "profile", "version": 1, "content": content, "checksum": checksum}).encode()


def test_a_profile_covers_fields_outside_the_schema_and_hides_a_few_records_among_ten(tmp_path):
    path = write_set(tmp_path, rows=1209, noise=0)[0]
    schema, shared = design_schema(FIELDS, 2000), []
    for lacking in (1, 9):
        lines = [line.split(",") for line in path.read_text().splitlines()]
        for cells in lines[1 : 1 + lacking]:
            cells[2] = ""
        path.write_text("\n".join(map(",".join, lines)))
        extract = load_extract(path)
        shared.append(share(extract, profile(extract, schema)))
    assert set(shared[0].filled) == set(USUAL_FIELDS) > set(FIELDS)
    assert [each.filled[Field.SURNAME] for each in shared] == [1200, 1200]
    assert all(count % 10 == 0 for each in shared for band in each.bands.values() for count in band)
    assert sum(shared[0].bands["surname"]) > 1100


def test_what_the_custodian_is_shown_is_all_that_goes(waiting):
    shared = SharedProfile.from_bytes(waiting.north.profile())
    content = shared.to_dict()
    assert set(content) == {"records", "people", "filled", "flaws", "repeats", "unlinkable", "bands", "small_groups"}
    assert len(shared.facts()) == 4 + len(content["filled"]) + len(content["flaws"])
    assert len(shared.band_facts()) == len(content["bands"])


@pytest.mark.parametrize(
    "change",
    [
        {"note": "Ilsa Brandreth"},
        {"filled": {"Ilsa Brandreth": 10}},
        {"filled": {"surname": "Brandreth"}},
        {"filled": {"surname": 2010}},
        {"filled": {"surname": 7}},
        {"flaws": {"Brandreth": 10}},
        {"bands": {"Brandreth": [10]}},
        {"bands": {"surname": ["Brandreth"]}},
        {"bands": {"surname": [3000]}},
        {"bands": {"surname": [0] * 500}},
        {"people": 2006},
        {"records": 0, "people": 0},
        {"repeats": -10},
        {"unlinkable": False},
    ],
)
def test_nothing_but_rounded_counts_passes_for_a_profile(change):
    assert SharedProfile.from_bytes(enveloped(SAMPLE.to_dict())) == SAMPLE
    with pytest.raises(EncoderError) as refusal:
        SharedProfile.from_bytes(enveloped(SAMPLE.to_dict() | change))
    assert "Brandreth" not in str(refusal.value)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["surname", "invalid", "x"]), inner),
    max_leaves=5,
)


@given(st.sampled_from(list(SAMPLE.to_dict())), JSON)
def test_any_other_content_is_read_back_exactly_or_refused_clearly(key, value):
    content = SAMPLE.to_dict() | {key: value}
    try:
        assert SharedProfile.from_bytes(enveloped(content)).to_dict() == content
    except EncoderError as refusal:
        assert "damaged" in str(refusal) or "not those that the encoder makes" in str(refusal)


def test_a_data_file_sent_as_a_profile_is_refused_and_not_kept(waiting):
    file = SimpleUploadedFile("people.csv", waiting.north.file.read_bytes())
    page = signed_in(waiting.north.member).post(waiting.url("encoding:profile"), {"file": file})
    assert "This file is not a profile" in page.text
    assert not Profile.objects.exists()


def test_following_the_task_list_gives_fitted_rules_with_no_extra_round(waiting, tmp_path):
    for party, file in zip(waiting.parties, write_set(tmp_path / "larger", rows=1000), strict=True):
        party.file = file
        assert turns(party.member) == ["Make your profile"]
        party.send_profile()
        assert turns(party.member) == ["Make your key file"]
        party.send_reply()
    assert turns(waiting.north.member) == ["Compare the safety code"]
    epoch = epoch_of(waiting.agree())
    spectra = [each.counts.spectrum for each in epoch.profiles]
    assert epoch.schema == design_schema(FIELDS, 1000, spectra=spectra) != design_schema(FIELDS, 1000)
    assert (epoch.number, epoch.agreed, epoch.can_be_refitted) == (1, True, False)
    assert waiting.project.setups.latest().signed_off
    assert [details["records"] for _, details in waiting.audited("profile.sent")] == [1000, 1000]


def test_nobody_deals_until_every_profile_is_in(waiting):
    waiting.north.send_profile()
    for party in waiting.parties:
        party.send_reply()
    assert (waiting.south.encoder().safety_code, epoch_of(waiting).deal) == (None, None)

    pack = agreement.current_pack(waiting.south.member)
    hasty = replace(pack, members=tuple(replace(member, owes_profile=False) for member in pack.members))
    with pytest.raises(RefusedError, match="after every profile is in"):
        agreement.send_reply(Custodian(waiting.south.keys, hasty).reply().to_bytes(), by=waiting.south.member)

    waiting.south.send_profile()
    assert turns(waiting.north.member) == ["Draw the secret"]
    assert (epoch_of(waiting.agree()).number, epoch_of(waiting).agreed) == (1, True)


def test_the_coordinator_can_go_on_without_and_later_epochs_do_not_wait(waiting):
    page = signed_in(waiting.coordinator).post(waiting.url("encoding:skip_profiles"), follow=True)
    assert "can now draw their secret" in page.text
    assert waiting.audited("profiles.skipped") == [("corin@example.net", {"custodians": "North, South"})]
    waiting.agree().add("East")
    assert epoch_of(waiting.agree()).agreed
    with pytest.raises(RefusedError, match="No profile"):
        profiles.skip_profiles(by=waiting.coordinator)


def test_a_late_profile_changes_nothing_until_the_coordinator_refits(world, tmp_path):
    before = epoch_of(world.upload()).schema
    world.north.file = write_set(tmp_path / "larger", rows=1000)[0]
    world.north.send_profile()
    assert (epoch_of(world).schema, epoch_of(world).agreed) == (before, True)
    assert Upload.objects.current(world.project).count() == 2

    browser = signed_in(world.coordinator)
    assert "Refit the rules and start a new epoch" in browser.get(world.url("encoding:schema")).text
    assert "Refit the rules" not in browser.post(world.url("encoding:refit_schema"), follow=True).text
    assert epoch_of(world).number == 2
    assert epoch_of(world).schema.rules != before.rules
    assert world.project.setups.latest().signed_off
    with pytest.raises(RefusedError, match="already fitted"):
        schemas.refit_schema(by=world.coordinator)


def test_the_same_profile_again_changes_nothing(waiting):
    assert waiting.north.send_profile() == waiting.north.send_profile()
    assert len(waiting.audited("profile.sent")) == 1


def test_a_profile_that_arrives_while_another_is_fitted_is_not_lost(waiting, monkeypatch):
    def interrupted(*args, **options):
        monkeypatch.undo()
        waiting.south.send_profile()
        return design(*args, **options)

    monkeypatch.setattr(schemas, "design", interrupted)
    waiting.north.send_profile()
    assert (len(epoch_of(waiting).version.fitted_to), epoch_of(waiting).can_be_refitted) == (2, False)


def test_a_custodian_who_joins_is_waited_for_and_one_who_leaves_takes_its_profile(waiting):
    for party in waiting.parties:
        party.send_profile()
    east = waiting.agree().add("East")
    assert [str(seat) for seat in epoch_of(waiting).awaited_profiles] == ["East"]
    east.send_profile()
    assert (epoch_of(waiting.agree()).number, len(epoch_of(waiting).version.fitted_to)) == (2, 3)
    actions.remove_custodian(east.member.custodian, by=waiting.coordinator)
    assert Profile.objects.count() == 2


def test_a_file_too_thin_for_any_rule_still_shows_in_the_grid(waiting):
    before = epoch_of(waiting).schema
    thin = SharedProfile(5000, 5000, {Field.SEX: 5000}, {}, 0, 5000, {"sex": (0,) * 20 + (5000,)})
    profiles.send_profile(thin.to_bytes(), by=waiting.north.member)
    assert epoch_of(waiting).schema == before
    assert "The encoder will refuse it" in signed_in(waiting.coordinator).get(waiting.url("encoding:schema")).text
    assert turns(waiting.coordinator) == ["Edit the schema"]


def test_a_custodian_sees_only_its_own_profile(waiting):
    for party in waiting.parties:
        party.send_profile()
    pages = [signed_in(each).get(waiting.url("encoding:schema")).text for each in (waiting.coordinator, party.member)]
    assert ["120 records" in page for page in pages] == [True, False]
    assert ["also hold these fields" in page for page in pages] == [True, False]
    assert all("100 records" in page for page in pages)


@pytest.mark.parametrize("kept", [False, True])
def test_a_field_that_too_few_hold_is_the_coordinators_turn_and_holds_nobody_up(waiting, kept):
    schemas.change_schema([*FIELDS, Field.BIRTH_PLACE], 1000, by=waiting.coordinator)
    waiting.north.send_profile()
    assert turns(waiting.coordinator) == []
    waiting.south.send_profile()
    (task,) = [task for task in tasks_for(waiting.coordinator) if task.status == Status.YOURS]
    assert "cannot help: Birth place." in task.detail
    if kept:
        assert epoch_of(waiting.agree()).agreed
    else:
        schemas.change_schema(FIELDS, 1000, by=waiting.coordinator)
    assert turns(waiting.coordinator) == []
