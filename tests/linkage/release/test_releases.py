"""A release on the site, from the set-up to its end."""

from dataclasses import replace

import pytest

from encoding.actions.epochs import renew_secret
from encoding.encoder.errors import EncoderError
from encoding.encoder.release.files import Budget, LinkTable, RecordList
from linkage.actions.runs import download_results
from linkage.release import actions
from pprl_site.task_list import Status, tasks_for
from projects.actions import remove_member, withdraw_sign_off
from projects.actions.people import withdraw_custodian
from projects.errors import RefusedError
from tests.linkage.release.parties import TERMS, Study, read_rows, write_rows
from tests.world import signed_in, with_token


def turns(member):
    return [task.title for task in tasks_for(member) if task.status == Status.YOURS]


def stored(world):
    return [path for path in world.stored() if path.parts[0] == "releases"]


def test_the_set_up_checks_its_disclosure_level(world):
    for changes, refusal in (
        ({"level": "counts"}, "no custodian receives results"),
        (TERMS | {"analyst": ""}, "named analyst"),
        (TERMS | {"epsilon": float("nan")}, "an epsilon from"),
        (TERMS | {"delta": 0.5}, "a delta from"),
    ):
        with pytest.raises(RefusedError, match=refusal):
            world.set_up(**changes)
    with pytest.raises(RefusedError, match="allows no link table"):
        actions.propose_release(by=world.coordinator)
    signed = world.set_up(**TERMS | {"analyst": "Ana@example.org"}).sign_off().project.setups.latest()
    assert signed.analyst == "ana@example.org"
    with pytest.raises(RefusedError, match="Nothing has changed"):
        world.set_up(**TERMS)
    assert not world.set_up(epsilon=3).project.setups.latest().signed_off
    assert world.set_up(level="ids").project.setups.latest().analyst == ""


def test_with_counts_only_not_even_a_newcomer_receives_results(world):
    newcomer = world.set_up(level="counts", results_for=[]).add("West")
    with pytest.raises(RefusedError, match="does not give West"):
        download_results(world.finish(), by=newcomer.member)


def test_nothing_is_handed_out_until_every_custodian_has_approved(world, tmp_path):
    study = Study(world, tmp_path, with_card=False)
    with pytest.raises(RefusedError, match="must first make a key file"):
        study.propose()
    study.new_key()
    assert "Release the link table to the analyst" in turns(world.coordinator)
    release = with_token(world.coordinator).post(world.url("api:releases")).json()
    with pytest.raises(RefusedError, match="still with the custodians"):
        study.propose()
    with pytest.raises(RefusedError, match="not the checksum"):
        actions.approve_release(1, "0" * 64, by=world.north.member)
    for party in world.parties:
        for download in (study.table, lambda: study.record_list(world.north)):
            with pytest.raises(RefusedError, match="approval of every custodian"):
                download()
        assert "Approve release 1" in turns(party.member)
        body = {"checksum": release["checksum"]}
        answer = with_token(party.member).post(world.url("api:approve_release", 1), body, "application/json").json()
    assert answer["state"] == "released"
    assert turns(study.analyst) == ["Take the link table of release 1"]

    joined = study.join()
    assert len(joined.table) == study.run.summary["links"] > 30
    assert (joined.table["North.remark"] == joined.table["South.remark"]).mean() > 0.95
    assert {details["checksum"] for _, details in world.audited("release.approved")} == {joined.checksum}
    assert [len(world.audited(f"{name}.downloaded")) for name in ("record_list", "link_table")] == [2, 1]
    assert turns(study.analyst) == []
    assert not any(b"confided" in path.read_bytes() for path in world.stored())

    blocks = world.url("api:release_blocks", 1)
    assert sum(each["persons"] for each in with_token(study.analyst).get(blocks).json()["results"]) == len(joined.table)
    assert "error" in with_token(world.north.member).get(blocks).json()
    assert b"link rates" not in signed_in(world.north.member).get(world.url("release:release", 1)).content
    other = world.add_analyst("otto")
    assert with_token(other).get(world.url("api:releases")).json()["count"] == 0
    with pytest.raises(RefusedError, match="not to you"):
        actions.download_table(1, by=other)
    withdraw_sign_off(by=world.south.member)
    with pytest.raises(RefusedError, match="must first sign off"):
        study.table()


def test_two_releases_share_no_id_key_or_order_but_one_ledger(study):
    study.release(), study.release()
    first, second = study.join(1), study.join(2)
    assert set(first.table["person_id"]).isdisjoint(second.table["person_id"])
    assert [*first.table["North.remark"]] != [*second.table["North.remark"]]
    one, other = (RecordList.read(study.record_list(study.world.north, number)).records for number in (1, 2))
    assert sorted(one["pseudonym"]) == sorted(other["pseudonym"])
    assert [*one["pseudonym"]] != [*other["pseudonym"]]
    assert len({*one["key"].tolist(), *other["key"].tolist()}) == 2 * len(read_rows(study.world.north.file))
    assert study.run.outcome().ids[:1].tobytes() not in study.table().read_bytes()

    first.ledger.spend(1.5, "a fit")
    assert second.ledger.spent == pytest.approx(1.5, abs=0.01)
    with pytest.raises(EncoderError, match="not sealed for this link table"):
        study.join(2, [study.seal(study.world.north, 1), study.seal(study.world.south, 2)])


def test_the_ledger_takes_the_lowest_budget_that_a_custodian_signed(study):
    study.release()
    listed = RecordList.read(study.record_list(study.world.north))
    raised = replace(listed, header=replace(listed.header, budget=Budget(50.0, 1e-3)))
    ledger = study.join(1, [study.seal(study.world.north, listed=raised), study.seal(study.world.south)]).ledger
    assert (ledger.epsilon, ledger.delta) == (2, 1e-8)


def test_a_release_outlives_later_runs_and_loses_withdrawn_records(study, world, tmp_path):
    checksum, before = study.release().checksum, study.join()
    sealed, rows = [*tmp_path.glob("*.sealed")], read_rows(world.north.file)
    linked = set(before.table["North.remark"])
    gone = [next(row for row in rows if (row["remark"] in linked) is side) for side in (True, False)]
    listed = set(RecordList.read(study.record_list(world.north)).records["pseudonym"].tolist())
    world.north.update(write_rows(tmp_path / "later.csv", [row for row in rows if row not in gone]))
    with pytest.raises(RefusedError, match="latest uploads"):
        study.propose()
    world.run()
    actions.sweep(), actions.sweep()

    erased = listed - set(RecordList.read(study.record_list(world.north)).records["pseudonym"].tolist())
    assert len(erased) == 2
    assert not any(name in path.read_bytes() for name in erased for path in stored(world))
    assert world.audited("release_records.withdrawn") == [("", {"release": 1, "records": 2})]
    assert LinkTable.read(study.table())[1].hex() == checksum
    assert turns(study.analyst) == ["Remove withdrawn people from release 1"]
    (without := tmp_path / "withdrawn.csv").write_bytes(actions.download_withdrawn(1, by=study.analyst).read())
    assert turns(study.analyst) == []
    for after in (study.join(sealed=sealed, without=without), study.join()):
        assert set(after.table["North.remark"]) == linked - {gone[0]["remark"]}
    with pytest.raises(EncoderError, match="not in this release"):
        study.join(study.release().number, without=without)


def test_a_lost_key_file_needs_new_seals_and_no_new_release(study, tmp_path):
    study.release()
    old = [study.seal(party) for party in study.world.parties]
    study.new_key()
    with pytest.raises(EncoderError, match="earlier key file"):
        study.join(sealed=old)
    (empty := tmp_path / "withdrawn.csv").write_bytes(actions.download_withdrawn(1, by=study.analyst).read())
    assert len(study.join(without=empty).table) == study.run.summary["links"]


def test_revoking_erases_the_files_and_asks_the_analyst_to_delete_theirs(study, world):
    declined = actions.revoke_release(study.propose().number, by=world.south.member)
    assert not declined.awaits_deletion
    study.release()
    assert len(stored(world)) == 3
    with_token(world.north.member).post(world.url("api:revoke_release", 2))
    assert stored(world) == []
    with pytest.raises(RefusedError, match="North revoked it"):
        study.table(2)
    assert turns(study.analyst) == ["Delete your copies of release 2"]
    assert with_token(study.analyst).post(world.url("api:release_deleted", 2)).json()["deleted_at"]
    assert turns(study.analyst) == []
    assert len(world.audited("release.revoked")) == 2


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (lambda study: study.world.set_up(analyst="otto@example.org").sign_off(), "no longer names"),
        (lambda study: study.world.set_up(epsilon=1).sign_off(), "was lowered"),
        (lambda study: remove_member(study.analyst, by=study.world.coordinator), "analyst left"),
        (lambda study: renew_secret([study.world.south.member.custodian], by=study.world.coordinator), "key file"),
        (lambda study: withdraw_custodian(by=study.world.south.member), "destroyed"),
    ],
)
def test_a_release_lapses_when_its_terms_no_longer_hold(study, world, change, outcome):
    release = study.release()
    world.set_up(level="ids")  # a slip that nobody signs
    actions.sweep()
    assert world.set_up(**TERMS).sign_off() and study.table()
    change(study)
    with pytest.raises(RefusedError, match=outcome):
        study.record_list(world.north)
    actions.sweep()
    release.refresh_from_db()
    assert (release.state, stored(world)) == ("lapsed", [])
