"""Monthly updates on the site: from the manifest to the change file."""

from io import BytesIO

import pytest

from encoding.actions import epochs, uploads
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.translation import translate, translate_changes
from encoding.models import Upload
from linkage import display, pipeline, tasks
from linkage.actions import runs, steps
from projects import actions
from projects.errors import RefusedError
from tests.encoding.encoder.ceremony import read_csv
from tests.monthly import next_month, write_csv
from tests.monthly import read_csv as read_rows
from tests.world import World, signed_in, with_token


@pytest.fixture
def month(world, tmp_path):
    world.finish()
    return later(world, tmp_path)


def later(world, folder, skip=0):
    truth = world.south.file.with_name("truth.csv")
    return next_month(world.north.file, world.south.file, truth, folder / f"month-{skip}.csv", skip=skip)


def translated(party, how=translate):
    how(party.keys, runs.download_results(None, by=party.member), party.file, sink := BytesIO())
    return read_csv(sink.getvalue())


def person_ids(party):
    return {row["record_id"]: row["person_id"] for row in translated(party)}


def test_an_update_is_small_and_its_run_changes_only_the_ids_that_it_must(world, month):
    north, south = person_ids(world.north), person_ids(world.south)
    whole, update = uploads.current_upload(world.north.member), world.north.update(month.file)
    assert (update.new, update.corrected, update.withdrawn, update.records) == (3, 2, 1, 122)
    assert update.size_bytes < whole.size_bytes / 5
    assert "Records withdrawn: 1" in signed_in(world.coordinator).get(world.project.get_absolute_url()).text

    run = world.run()
    assert run.incremental
    assert not {"block", "compare"} & {stage.name for stage in display.progress(run)}
    kept = {name: person for name, person in north.items() if name not in month.withdrawn}
    joined = {name: south[partner] for name, partner in (month.new | month.corrected).items()}
    assert (person_ids(world.north), person_ids(world.south)) == (kept | joined, south)
    assert translated(world.south, translate_changes) == []
    summary = with_token(world.coordinator).get(world.url("api:summary", run.pk)).json()
    assert [summary["since_previous"][kind] for kind in ("merged", "split", "moved")] == [2, 0, 0]
    assert "2 merged, 0 split" in signed_in(world.coordinator).get(world.url("linkage:runs")).text


def test_a_custodian_that_skipped_a_run_gets_every_change(world, month, tmp_path):
    first, old = world.project.runs.get(), person_ids(world.north)
    world.north.update(month.file)
    world.run()
    another = later(world, tmp_path, skip=1)
    world.north.update(another.file)
    world.run()
    new = person_ids(world.north)
    expected = {
        (name, str(number), old[name], new[name])
        for number, each in ((2, month), (3, another))
        for name in each.corrected
    }
    assert {tuple(row.values()) for row in translated(world.north, translate_changes)} == expected
    with pytest.raises(RefusedError, match="Run 3 has replaced these results"):
        runs.download_results(first, by=world.north.member)
    assert "Open run 3" in signed_in(world.north.member).get(first.get_absolute_url()).text


def test_nothing_of_a_withdrawn_record_or_of_a_corrected_ones_old_values_stays_in_storage(world, month):
    outcome, held = world.project.runs.get().outcome(), uploads.holding(uploads.current_upload(world.north.member))
    names = pseudonyms(world.north.keys.pseudonym_key, [*month.withdrawn, *month.corrected])
    rows = outcome.rows_of(str(world.north.member.custodian_id), names)
    traces = {names[0].tobytes(), *(row.tobytes() for row in held.read(rows))}
    links = outcome.linkage.persons == outcome.linkage.persons[rows[0]]
    assert links.sum() == 2

    def found():
        souths = uploads.current_upload(world.south.member).path  # where the same values have the same encoding
        stored = [path.read_bytes() for path in world.stored() - {souths}]
        return {trace for trace in traces if any(trace in data for data in stored)}

    update = world.north.update(month.file)
    assert found() == traces
    run = world.run()
    assert found() == set()
    assert {path.parent for path in world.stored()} == {
        run.folder,
        run.results_folder,
        *(upload.folder for upload in run.inputs()),
    }
    pipeline.index(update.path, fresh := run.folder / "index")
    assert update.index_path.read_bytes() == fresh.read_bytes()
    persons = run.outcome().linkage.persons
    south, name = outcome.name_of(links.nonzero()[0][1])
    [partner] = run.outcome().rows_of(south, [name])
    assert (persons == persons[partner]).sum() == 1
    assert world.audited("upload.erased") == [("", {"custodian": "North", "number": 1})]


def test_an_update_that_comes_while_a_run_merges_the_files_still_fits_them(world, month, tmp_path):
    world.north.update(month.file)
    runs.start_run(by=world.coordinator)
    another = later(world, tmp_path, skip=1)
    world.north.update(another.file)
    tasks.work()
    assert world.run().incremental
    south = person_ids(world.south)
    assert {name: south[partner] for name, partner in another.new.items()}.items() <= person_ids(world.north).items()


def test_many_small_updates_are_merged_into_one_file(world, month, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_UPDATES", 1)
    text = world.north.file.read_text("utf-8")
    for number, line in enumerate(month.file.read_text("utf-8").splitlines(keepends=True)[-2:]):
        (path := month.file.with_stem(f"added-{number}")).write_text(text := text + line, "utf-8")
        world.north.update(path)
        assert len(world.run().inputs()[0].chain()) == (2, 1)[number]


def test_ids_last_through_a_full_run_a_whole_upload_and_a_new_epoch(world, month):
    world.north.update(month.file)
    world.run()
    before = person_ids(world.north), person_ids(world.south)
    signed_in(world.coordinator).post(world.url("linkage:start"), {"full": ""})
    tasks.work()
    run = world.project.runs.first()
    assert (run.state, run.full, run.incremental) == ("finished", True, False)
    assert (person_ids(world.north), person_ids(world.south)) == before
    assert with_token(world.coordinator).post(world.url("api:runs") + "?full=true").json()["full"]
    runs.cancel_run(world.project.runs.first(), by=world.coordinator)
    epochs.renew_secret([], by=world.coordinator)
    assert not world.finish().incremental
    assert (person_ids(world.north), person_ids(world.south)) == before


def test_an_update_of_an_upload_that_is_no_longer_the_latest_is_refused(world, month):
    stale = world.north.encode_update(month.file, number=5)
    world.north.update(month.file)
    with pytest.raises(RefusedError, match="Download the manifest again") as refused:
        world.north.upload(stale)
    assert refused.value.code == "wrong_base"


def test_a_whole_upload_replaces_all_the_updates_before_it(world, month):
    world.north.update(month.file)
    world.north.upload()
    steps.sweep()
    states = world.north.member.custodian.uploads.values_list("state", flat=True)
    assert list(states) == [Upload.State.ERASED, Upload.State.ERASED, Upload.State.CURRENT]


def test_a_manifest_is_the_custodians_own_and_needs_an_upload(world):
    url = world.url("api:manifest")
    world.agree().south.upload()
    assert with_token(world.north.member).get(url).json()["error"]["code"] == "no_upload"
    page = signed_in(world.south.member).get(world.url("encoding:manifest"))
    assert page.getvalue() == with_token(world.south.member).get(url).getvalue()
    assert world.audited("manifest.downloaded") == [("south@example.org", {"custodian": "South", "number": 1})] * 2


def test_results_that_show_links_are_held_back_once_the_set_up_forbids_that(world):
    run = world.set_up(shows_links=True).finish()
    assert {row["linked"] for row in translated(world.north)} == {"yes", "no"}
    world.set_up(shows_links=False).sign_off()
    with pytest.raises(RefusedError, match="no longer allows"):
        runs.download_results(run, by=world.north.member)


def test_one_custodian_can_deduplicate_its_file(world, tmp_path):
    with pytest.raises(RefusedError, match="exactly one custodian"):
        epochs.deduplicate(by=world.coordinator)
    actions.remove_custodian(world.parties.pop().member.custodian, by=world.coordinator)
    lines = world.north.file.read_text("utf-8").splitlines(keepends=True)
    world.north.file = tmp_path / "twice.csv"
    world.north.file.write_text("".join([*lines, *(f"again-{line}" for line in lines[1:2])]), "utf-8")
    browser = signed_in(world.coordinator)
    assert "Deduplicate this one file" in browser.get(world.project.get_absolute_url()).text
    assert "to find the repeats in its file" in browser.post(world.url("linkage:deduplicate"), follow=True).text

    run, people = world.finish(), person_ids(world.north)
    assert all(people[name] == people[name.removeprefix("again-")] for name in people)
    assert len(set(people.values())) == run.summary["persons"] == 120
    assert browser.get(run.get_absolute_url()).status_code == 200


def test_thirty_custodians_are_linked_and_the_tasks_name_only_a_few(db, storage_folder, people_files, tmp_path):
    rows = read_rows(people_files[0])
    files = [write_csv(tmp_path / f"{n}.csv", rows[3 * n : 3 * n + 12]) for n in range(actions.MAX_CUSTODIANS)]
    world = World(files)
    for number in range(2, len(files)):
        world.add(f"Clinic{number}")
    assert "Clinic6 and 23 others to sign off" in signed_in(world.coordinator).get(world.url("project")).text
    run = world.finish()
    pairs = {pair for party in world.parties for pair in person_ids(party).items()}
    assert len(pairs) == len(dict(pairs)) == len({person for _, person in pairs}) == run.summary["persons"] == 99
