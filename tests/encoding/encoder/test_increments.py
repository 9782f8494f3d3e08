"""What the encoder sends after its first upload, and what the site then holds."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoding.encoder import rehearsal
from encoding.encoder.container import Cause, RefusedFileError
from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Part
from encoding.encoder.increments import ConsentError, UnchangedError
from encoding.encoder.manifest import read_manifest
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.records import Persons
from encoding.encoder.repeats.grouping import regrouped
from encoding.encoder.upload_file import Changes, open_upload, write_upload
from linkage.rehearsal.unit import Unit
from tests.encoding.encoder.ceremony import Relay, invented, small_schema

FIRST = {f"R{n}": n for n in range(100)}


def extract(people, repeats=False):
    """From each record's id to its person's number."""
    records = replace(invented([*people.values()]), ids=[*people])
    if not repeats:
        return records
    numbers, of_record = np.unique([*people.values()], return_inverse=True)
    return replace(records, persons=Persons(of_record.astype(np.int32), invented(numbers.tolist()), 1.0, 1.0))


@pytest.fixture(scope="module")
def custodians():
    return rehearsal.agree(["clinic", "registry"], small_schema(), seed=0)


class Site:
    def __init__(self, folder, custodian):
        self.unit, self.custodian = Unit(folder), custodian

    @property
    def holding(self):
        return self.unit.holding("clinic")

    @property
    def manifest(self):
        return self.unit.manifest("clinic")

    def encode(self, records, **options):
        with (path := self.unit.new_path()).open("wb") as file:
            self.custodian.encode(records, file, **{"manifest": self.manifest} | options)
        return path

    def send(self, records, **options):
        self.unit.accept(path := self.encode(records, **options), self.custodian.received)
        return open_upload(path)


@pytest.fixture
def site(custodians, tmp_path):
    site = Site(tmp_path, custodians[0])
    site.send(extract(FIRST))
    return site


def without(people, *ids):
    return {record_id: person for record_id, person in people.items() if record_id not in ids}


def test_only_new_and_corrected_people_are_sent_and_the_rest_keep_their_entries(site):
    before = site.holding
    sent = site.send(extract(without(FIRST, "R1") | {"R2": 702, "new": 700, "newer": 701}))
    assert sent.header.increment.changes == Changes(new=2, corrected=1, withdrawn=1)
    assert (len(sent.rows), len(sent.dropped), sent.header.held_records, site.holding.dead) == (3, 1, 101, 2)
    kept = np.intersect1d(before.pseudonyms, np.setdiff1d(site.holding.pseudonyms, sent.pseudonyms))
    old, new = (each.read(np.searchsorted(each.pseudonyms, kept)) for each in (before, site.holding))
    assert len(kept) == 98
    assert old.tobytes() == new.tobytes()
    assert sent.dropped.tobytes() == pseudonyms(site.custodian.keys.pseudonym_key, ["R1"]).tobytes()


extracts = st.dictionaries(st.sampled_from("abcdefghij"), st.integers(0, 5), min_size=1)


@settings(max_examples=20)
@given(st.lists(st.tuples(extracts, st.booleans(), st.booleans()), min_size=2, max_size=4))
def test_after_any_increments_the_site_holds_the_people_of_the_last_extract(custodians, tmp_path_factory, months):
    site, whole = (Site(tmp_path_factory.mktemp("site"), custodians[0]) for _ in range(2))
    for people, repeats, erase in months:
        try:
            site.send(extract(people, repeats), accept_losses=True)
        except UnchangedError:
            continue
        if erase:
            site.unit.erase()
    whole.send(extract(people, repeats))
    for table in ("pseudonyms", "repeats"):
        assert getattr(site.holding, table).tobytes() == getattr(whole.holding, table).tobytes()
    tags = site.holding.read(np.arange(len(site.holding)))["tags"]
    assert len(np.unique(tags)) == tags.size
    with pytest.raises(UnchangedError):
        site.encode(extract(people, repeats))


def test_a_person_whose_leading_record_is_withdrawn_is_sent_again_under_the_next(custodians, tmp_path):
    site, visits = Site(tmp_path, custodians[0]), FIRST | {"x": 5, "y": 5}
    site.send(extract(visits, repeats=True))
    lead = min(["R5", "x", "y"], key=lambda each: pseudonyms(custodians[0].keys.pseudonym_key, [each]).tobytes())
    sent = site.send(extract(without(visits, lead), repeats=True))
    assert sent.header.increment.changes == Changes(new=0, corrected=0, withdrawn=1)
    assert (len(sent.rows), len(sent.repeats), len(sent.dropped)) == (1, 1, 1)


def test_someone_who_was_in_the_file_twice_gets_entries_once_that_is_mended(custodians, tmp_path):
    site = Site(tmp_path, custodians[0])
    site.send(extract(FIRST | {"again": 5}))
    assert len(site.send(extract(FIRST)).rows) == 1


def test_a_person_that_nothing_new_touches_is_not_regrouped_and_one_with_a_corrected_record_is(custodians, tmp_path):
    site, visits = Site(tmp_path, custodians[0]), FIRST | {"x": 5, "y": 6}
    site.send(extract(visits, repeats=True))
    now = extract(visits | {"y": 700}, repeats=True)
    lumped = np.unique(np.where(now.persons.of_record == 9, 8, now.persons.of_record), return_inverse=True)[1]
    sent = site.send(replace(now, persons=regrouped(now, now.persons, lumped.astype(np.int32))))
    assert sent.header.increment.changes == Changes(new=0, corrected=1, withdrawn=0)
    assert (len(sent.rows), sent.header.held_persons) == (2, 101)


@pytest.mark.parametrize(("refuted", "people"), [([[], []], 100), ([[5], [100]], 101)])
def test_an_untouched_person_is_split_only_if_the_evidence_is_against_it(custodians, tmp_path, refuted, people):
    site, records = Site(tmp_path, custodians[0]), extract(FIRST | {"x": 700, "new": 701}, repeats=True)
    earlier, joined = records.take(np.arange(101)), np.array([*range(100), 5], np.int32)
    site.send(replace(earlier, persons=regrouped(earlier, records.persons, joined)))
    sent = site.send(replace(records, persons=replace(records.persons, refuted=np.array(refuted, np.int32))))
    assert sent.header.held_persons == people + 1


def test_a_corrected_record_gets_new_fillers(site):
    before, sent = site.holding, site.send(extract(FIRST | {"R9": 711}))
    old = before.read(np.searchsorted(before.pseudonyms, sent.pseudonyms))
    assert not np.isin(sent.rows["tags"], old["tags"]).any()


def test_digests_do_not_show_equal_values(custodians, tmp_path):
    site = Site(tmp_path, custodians[0])
    site.send(extract(dict.fromkeys("abcdef", 1)))
    assert len(np.unique(site.holding.digests)) == 6


def test_erasing_leaves_no_byte_of_a_withdrawn_or_replaced_row(site):
    before = site.holding.read(np.arange(100))
    site.send(extract(without(FIRST, "R1") | {"R2": 702}))
    manifest, live = site.manifest, site.holding.read(np.arange(99))
    dead = [row.tobytes() for row in before if row.tobytes() not in live.tobytes()]
    site.unit.erase()
    stored = b"".join(path.read_bytes() for path in site.unit.folder.iterdir())
    assert [row in stored for row in dead] == [False, False]
    assert (site.holding.dead, site.manifest.header) == (0, manifest.header)
    assert site.holding.uploads[0].rows.tobytes() == live.tobytes()


def test_decoys_wait_until_enough_has_changed_to_hide_whose_they_are(site):
    first = site.holding.decoys
    assert len(site.send(extract(FIRST | {"a": 1})).decoys) == 0
    assert site.holding.decoys.tobytes() == first.tobytes()
    later = site.send(extract(FIRST | {"a": 1, "b": 2, "c": 3, "d": 4}))
    assert site.holding.decoys.tobytes() == later.decoys.tobytes()
    assert len(later.decoys) > len(first)


def lost_column():
    records = extract(FIRST)
    return replace(records, parts={part: each for part, each in records.parts.items() if part != Part.POSTCODE})


@pytest.mark.parametrize(
    ("records", "options", "cause"),
    [
        (extract(dict([*FIRST.items()][:60])), {}, "lacks 40 of the 100 records"),
        (extract({f"R{n}": (n + 1) % 100 for n in range(100)}), {}, "100 people now have another record id"),
        (extract({f"S{n}": n for n in range(100)}), {}, "100 people now have another record id"),
        (extract(without(FIRST, "R99") | {"R98": 99}), {"fingerprint": b"counted"}, "another record id"),
        (lost_column(), {}, "column may be missing"),
    ],
)
def test_a_faulty_export_needs_consent_and_writes_nothing_without_it(site, records, options, cause):
    with pytest.raises(ConsentError, match=cause):
        site.custodian.encode(records, file := BytesIO(), manifest=site.manifest, **options)
    assert not file.getvalue()
    assert site.send(records, accept_losses=True, **options).header.held_records == len(records)


def test_a_false_stale_or_foreign_manifest_is_refused(site, custodians):
    true, records = site.manifest, extract(FIRST | {"a": 100})
    contents, pack = true.contents, site.custodian.received
    newer = type(site.custodian)(
        site.custodian.keys, replace(pack, members=(replace(pack.own, last_upload=2), pack.members[1]))
    )
    shorter = replace(contents, pseudonyms=contents.pseudonyms[1:], digests=contents.digests[1:])
    for custodian, manifest, cause in [
        (site.custodian, replace(true, contents=shorter), "does not list what you uploaded"),
        (site.custodian, replace(true, contents=replace(contents, digests=contents.digests[::-1])), "does not list"),
        (site.custodian, replace(true, header=replace(true.header, number=2)), "does not list"),
        (site.custodian, replace(true, header=replace(true.header, epoch=2)), "of epoch 2"),
        (custodians[1], true, "another project or custodian"),
        (newer, true, "the site has number 2"),
    ]:
        with pytest.raises(EncoderError, match=cause):
            custodian.prepare(records, manifest=manifest)


def test_a_damaged_manifest_is_refused(site, tmp_path):
    assert site.manifest
    good = (tmp_path / "manifest").read_bytes()
    for data, cause in [(good[:-1], "cut off"), (good[:-40] + bytes(8) + good[-32:], "altered"), (b"id,name", "not a")]:
        (tmp_path / "damaged").write_bytes(data)
        with pytest.raises(EncoderError, match=cause):
            read_manifest(tmp_path / "damaged")


def test_an_increment_must_follow_the_latest_upload_and_fit_it(site):
    overtaken = site.encode(extract(FIRST | {"a": 100}), number=9)
    site.send(extract(FIRST | {"b": 101}))
    good = open_upload(site.encode(extract(FIRST | {"b": 101, "c": 102})))
    header = replace(good.header, increment=replace(good.header.increment, records=50, persons=50))
    with (miscounted := site.unit.new_path()).open("wb") as file:
        write_upload(file, header, [table.read() for table in good.tables.values()], site.custodian.keys.sign)
    for path, cause in [(overtaken, Cause.WRONG_BASE), (miscounted, Cause.MALFORMED)]:
        with pytest.raises(RefusedFileError) as caught:
            site.unit.accept(path, site.custodian.received)
        assert caught.value.cause == cause


def test_increments_cannot_take_a_file_past_the_population(tmp_path):
    relay = Relay(schema=replace(small_schema(), population=1000)).agree()
    site = Site(tmp_path, relay.custodian("clinic"))
    site.send(invented(range(1000)))
    with pytest.raises(EncoderError, match="at most 1,000"):
        site.encode(invented(range(1001)))
